"""A finished stego file."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from stegra import output
from stegra.errors import OutputError
from stegra.formats import names


@dataclass(frozen=True)
class Stego:
    data: bytes = field(repr=False)
    """The file. The secret has been read back from exactly these bytes."""
    format: str
    method: str
    rate: float
    """Embedded bits, the envelope's included, for each `unit`."""
    unit: str
    changes: int
    """How many of the carrier's numbers differ from the cover's."""
    notes: tuple[str, ...] = ()
    """What the user should be told, such as a change of format."""

    def save(self, path: str | os.PathLike[str], force: bool = False) -> Path:
        """Write the file whole or not at all. An existing file is replaced only with `force`."""
        if names.for_output(path) not in (None, self.format):
            raise OutputError(
                f"the stego image is a {self.format.upper()}, and converting it would destroy the message",
                f"name it {names.SUFFIXES[self.format][0]}, or pass format= when hiding",
            )
        return output.write(Path(path), self.data, force)
