"""Files that appear in a folder all together, or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from stegra.support import interrupts, output
from stegra.support.output import Inputs, Undo


class Staging:
    """They wait in a hidden folder within that one, which goes when the block ends."""

    def __init__(self, folder: Path, force: bool, inputs: Inputs) -> None:
        self._folder, self._force, self._inputs = folder, force, inputs
        self._waiting = folder / f".{secrets.token_hex(8)}.part"
        self._undo = Undo()

    def __enter__(self) -> "Staging":
        return self

    def __exit__(self, *failure: object) -> None:
        with interrupts.held():
            shutil.rmtree(self._waiting, ignore_errors=True)
            self._undo.__exit__(*failure)

    def check_free(self, names: Iterable[Path]) -> None:
        for name in names:
            if os.path.lexists(self._folder / name):
                output.check_free(self._folder / name, self._force, self._inputs)

    def put(self, name: Path, data: bytes) -> None:
        """A second file of one name takes the place of the first."""
        with interrupts.held(), output.explained(self._folder / name):
            self._undo.make_folder(self._folder, 0o777)
            (self._waiting / "new" / name).parent.mkdir(parents=True, exist_ok=True)
            with open(self._waiting / "new" / name, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())

    def publish(self, names: Sequence[Path]) -> None:
        """If one cannot be moved into place, the others go again, and the files that they replaced come back."""
        self.check_free(names)
        with interrupts.held(), ExitStack() as rollback:
            for number, name in enumerate(names):
                path = self._folder / name
                with output.explained(path):
                    self._undo.make_folder(path.parent, 0o777)
                    if os.path.lexists(path):
                        replaced = self._waiting / f"old {number}"
                        path.rename(replaced)
                        rollback.callback(replaced.rename, path)
                    (self._waiting / "new" / name).rename(path)
                    rollback.callback(path.unlink)
            rollback.pop_all()
