"""A finished stego file."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stegra.errors import OutputError
from stegra.imaging import names
from stegra.methods import detectability
from stegra.support import output

VISIBLE_TO_DETECTORS = "the picture is invisible to the eye, but not to a detector"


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

    _SENDING = "send it as a file: apps that recompress photos destroy the message, unless you hide it with --robust"

    def facts(self) -> dict[str, Any]:
        """Everything but the file."""
        return {name: value for name, value in vars(self).items() if name != "data"} | {"advice": self.advice()}

    def summary(self) -> str:
        return f"{self.method}, {self.rate:.2g} bits per {self.unit}, {self.changes:,} changes"

    def advice(self) -> list[str]:
        """The notes, what the rate means for detection, and how to send the file: a sentence each."""
        lines = list(self.notes)
        if VISIBLE_TO_DETECTORS not in lines:
            lines.append(detectability.in_words(self.method, self.format, self.rate))
        if self.method != "robust":
            lines.append(self._SENDING)
        return [f"{line[0].upper()}{line[1:]}." for line in lines]

    def save(self, path: str | os.PathLike[str], force: bool = False) -> Path:
        """Write the file whole or not at all. An existing file is replaced only with `force`."""
        if names.for_output(path) not in (None, self.format):
            raise OutputError(
                f"the stego image is a {self.format.upper()}, and converting it would destroy the message",
                f"name it {names.SUFFIXES[self.format][0]}, or pass format= when hiding",
            )
        return output.write(Path(path), self.data, force)


@dataclass(frozen=True, kw_only=True)
class PictureStego(Stego):
    stego_psnr: float
    """Against the cover, in dB over RGB."""
    secret_psnr: float
    """Of the picture that was read back. Infinite if it is exact."""

    _SENDING = "send it as a file: apps that recompress photos destroy the hidden picture"

    def summary(self) -> str:
        secret = "exact" if self.secret_psnr == float("inf") else f"{self.secret_psnr:.1f} dB"
        return f"{self.method}, stego {self.stego_psnr:.1f} dB, secret {secret}"
