"""A finished stego file."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from stegra.errors import OutputError
from stegra.imaging import names
from stegra.support import output
from stegra.support.words import as_sentence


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
    detection: str = ""
    """How detectable it is, in plain words."""
    contents: dict[str, int] = field(default_factory=dict, repr=False, compare=False)
    """The size of each file that went in."""
    left_out: tuple[str, ...] = ()
    """Links in a secret folder that were not followed."""

    _SENDING: ClassVar = (
        "send it as a file: apps that recompress photos destroy the message, unless you hide it with --robust"
    )

    def facts(self) -> dict[str, Any]:
        """Everything but the file."""
        return {name: value for name, value in vars(self).items() if name != "data"} | {"advice": self.advice()}

    def summary(self) -> str:
        return f"{self.method}, {self.rate:.2g} bits per {self.unit}, {self.changes:,} changes"

    def advice(self) -> list[str]:
        """The notes, what the rate means for detection, and how to send the file: a sentence each."""
        return [as_sentence(line) for line in dict.fromkeys([*self.notes, self.detection, self._sending()]) if line]

    def _sending(self) -> str:
        return self._SENDING

    def save(self, path: str | os.PathLike[str], force: bool = False) -> Path:
        """Write the file whole or not at all. An existing file is replaced only with `force`."""
        if names.for_output(path) not in (None, self.format):
            raise OutputError(
                f"the stego image is a {self.format.upper()}, and converting it would destroy the message",
                f"name it {names.suffix_of(self.format)}, or pass format= when hiding",
            )
        return output.write(path, self.data, force)


@dataclass(frozen=True, kw_only=True)
class RobustStego(Stego):
    scheme: str
    """Either "tiled" or "lattice"."""
    survives: str
    """The edits that it should come through, in plain words."""

    def _sending(self) -> str:
        return f"it should survive {self.survives}"


@dataclass(frozen=True, kw_only=True)
class AlbumStego(Stego):
    """It holds one part of the secret. Its `detection` is the whole album's."""

    cover: int
    """The place of its photo among the covers."""

    _SENDING = "send the photos as files: apps that recompress photos destroy their parts"


@dataclass(frozen=True, kw_only=True)
class PictureStego(Stego):
    stego_psnr: float
    """Against the cover as it was given, in dB over RGB, as `compare` measures it."""
    secret_psnr: float
    """Likewise, of the picture that the recipient gets."""
    exact: bool
    """Whether the recipient gets every sample of the secret."""

    _SENDING = "send it as a file: apps that recompress photos destroy the hidden picture"

    def summary(self) -> str:
        if self.exact:
            secret = "exact"
        elif math.isinf(self.secret_psnr):
            secret = "the same to look at"
        else:
            secret = f"{self.secret_psnr:.1f} dB"
        return f"{self.method}; PSNR over RGB: stego {self.stego_psnr:.1f} dB, secret {secret}"
