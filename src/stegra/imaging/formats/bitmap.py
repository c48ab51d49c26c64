"""A losslessly stored image as its samples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


class Draft(bytes):
    """A file that was written here in haste, only to be read again. It has no writer to imitate."""


@dataclass(frozen=True)
class Bitmap:
    format: str
    data: bytes
    samples: np.ndarray
    """uint8 or uint16 [height, width, channels]: the colour, then the alpha, then any channels of unknown meaning."""
    colour_channels: int
    """1 for grey, in which 0 is black, 3 for RGB and 4 for CMYK."""
    has_alpha: bool
    write: Callable[[np.ndarray], bytes]
    """The file with other samples, as its own writer would have made it."""
    notes: Callable[[], tuple[str, ...]] = tuple
    """What `write` has had to change besides, for the user."""
    clear_colour: tuple[int, ...] | None = None
    """A colour that stands for full transparency."""
    is_premultiplied: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return self.samples.shape[1], len(self.samples)

    @property
    def colour(self) -> np.ndarray:
        return self.samples[..., : self.colour_channels]

    @property
    def known_channels(self) -> int:
        """Those of the colour and the alpha."""
        return self.colour_channels + 1 if self.has_alpha else self.colour_channels

    @property
    def has_unknown_channels(self) -> bool:
        return self.samples.shape[2] > self.known_channels

    @property
    def alpha(self) -> np.ndarray:
        return self.samples[..., self.colour_channels]
