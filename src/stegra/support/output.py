"""Write files whole or not at all, and never over another by surprise."""

import errno
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from stegra.errors import OutputError
from stegra.support import interrupts

AnyPath = str | os.PathLike[str]


class Inputs:
    """The files that a command reads. They are known by their inodes, whatever names they go by."""

    def __init__(self, *sources: AnyPath | int | None) -> None:
        """A folder stands for all that is in it, and a number for an open descriptor."""
        self._sources = [source for source in sources if source is not None]

    def __contains__(self, path: Path) -> bool:
        return _identity(path) in self._identities

    def including(self, *sources: AnyPath) -> "Inputs":
        return Inputs(*self._sources, *sources)

    @cached_property
    def _identities(self) -> set[tuple[int, int]]:
        folders = [source for source in self._sources if not isinstance(source, int)]
        inside = [os.path.join(root, name) for one in folders for root, _, names in os.walk(one) for name in names]
        return {identity for source in [*self._sources, *inside] if (identity := _identity(source))}


class Undo:
    """Removes the files and folders that were made within it, if it is left by a failure or an interruption."""

    def __init__(self) -> None:
        self.made: list[Path] = []

    def __enter__(self) -> "Undo":
        return self

    def make_folder(self, folder: Path, mode: int) -> None:
        """With those above it, where they are missing."""
        for one in reversed([folder, *folder.parents]):
            if not one.is_dir():
                one.mkdir(mode)
                self.made.append(one)

    def __exit__(self, failure: object, *details: object) -> None:
        if failure is None:
            return
        with interrupts.held():
            for path in reversed(self.made):
                with suppress(OSError):
                    path.rmdir() if path.is_dir() else path.unlink()


def names_folder(path: AnyPath) -> bool:
    """A name that ends in a slash asks for a folder, even if there is none yet."""
    return os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path)


def check_free(name: AnyPath, force: bool = False, inputs: Inputs | None = None) -> None:
    """Refuse early what `write` would refuse late, and an output that is one of the inputs."""
    if names_folder(name):
        raise OutputError(f"{os.fspath(name)} is a folder", "name a file, or - for standard output")
    path = Path(name)
    with explained(path):
        try:
            path.lstat()
        except FileNotFoundError:
            if not os.path.isdir(path.parent):
                raise OutputError(f"cannot write {path}: the folder {path.parent} does not exist") from None
            return
    if inputs and path in inputs:
        raise OutputError(f"{path} is also an input, and would be lost", "choose another name for the output")
    if not os.path.isfile(path):
        raise OutputError(f"{path} is not an ordinary file", "name a file, or - for standard output")
    if not force:
        raise OutputError(f"{path} exists", "choose another name, or replace it with --force")


def write(name: AnyPath, data: bytes, force: bool = False, private: bool = False) -> Path:
    check_free(name, force)
    path = Path(name)
    with explained(path), interrupts.held():
        _publish(path.resolve(), data, 0o600 if private else 0o666, force)
    return path


def make_folder(folder: Path) -> None:
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)


def write_tree(folder: Path, files: Mapping[str, bytes], within: Undo | None = None) -> list[Path]:
    """Private files under names that someone else chose. Nothing is ever replaced.

    A failure or an interruption removes them all, and so does a later one `within` a larger piece of work.
    """
    for top in {name.split("/")[0] for name in files}:
        if os.path.lexists(folder / top):  # so no name can pass through a link, either
            raise OutputError(f"{folder / top} exists", "move it away, or choose another place with -o")
    with interrupts.held() as check_for_interruption, Undo() as undo:
        for name, data in files.items():
            path = folder / name
            with explained(path):
                undo.make_folder(path if name.endswith("/") else path.parent, 0o700)
                if not name.endswith("/"):
                    _publish(path, data, 0o600, replace=False, durable=len(files) < 100)
                    undo.made.append(path)
            check_for_interruption()
        if within:
            within.made += undo.made
    return [folder / name for name in files]


def _identity(source: AnyPath | int) -> tuple[int, int] | None:
    try:
        status = os.stat(source)
    except OSError:
        return None
    return status.st_dev, status.st_ino


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from None
    except UnicodeEncodeError:
        raise OutputError(f"cannot write {path}: this system's encoding lacks some of its letters") from None


def _publish(path: Path, data: bytes, mode: int, replace: bool, durable: bool = True) -> None:
    """Where the system allows, the file has no name until it is whole, so that even a kill leaves nothing behind."""
    staging = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        descriptor, nameless = _create(staging, mode)
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(descriptor)
            if nameless:
                # Naming a folder makes Python call linkat, which alone follows the link in /proc.
                os.link(f"/proc/self/fd/{descriptor}", staging if replace else path, src_dir_fd=descriptor)
                if not replace:
                    return
        if not replace and os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
        os.replace(staging, path)
    finally:
        with suppress(OSError):
            staging.unlink()


def _create(staging: Path, mode: int) -> tuple[int, bool]:
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):  # not every file system can
            return os.open(staging.parent, os.O_TMPFILE | os.O_WRONLY, mode), True
    return os.open(staging, os.O_CREAT | os.O_EXCL | os.O_WRONLY | getattr(os, "O_BINARY", 0), mode), False
