"""A losslessly stored image as its samples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Bitmap:
    format: str
    data: bytes
    samples: np.ndarray
    """uint8 or uint16 [height, width, channels], with alpha last."""
    has_alpha: bool
    write: Callable[[np.ndarray], bytes]
    """The same file with other samples."""
    clear_colour: tuple[int, ...] | None = None
    """A colour that stands for full transparency."""

    @property
    def size(self) -> tuple[int, int]:
        return self.samples.shape[1], len(self.samples)

    @property
    def colour(self) -> np.ndarray:
        return self.samples[..., :-1] if self.has_alpha else self.samples
