"""The brightness of a lossless image: its green samples, which red and blue follow."""

from functools import cached_property

import numpy as np

from stegra.carriers.base import Domain
from stegra.carriers.pixels import Pixels
from stegra.imaging.formats.bitmap import Bitmap

_SPIKE = 4  # times as common as the level beside it
_SPIKE_SHARE = 0.002
_SAMPLE = 1 << 18  # pixels


class Brightness(Pixels):
    """In most photos the differences between the channels are smooth down to their rounding.

    A change to one channel alone shows there to anyone. A change to all three together leaves them as they were.
    """

    domain = Domain.BRIGHTNESS
    unit = "textured pixel"

    def __init__(self, bitmap: Bitmap) -> None:
        super().__init__(bitmap)
        self._colour = self.planes
        if self._colour.shape[2] == 3:
            self.replace(np.ascontiguousarray(self._colour[..., 1:2]))

    def wet_pixels(self) -> np.ndarray:
        """The transparent ones, and those where a channel is clipped: a change would spill the histogram's spike."""
        transparent = super().wet_pixels()
        return self._clipped if transparent is None else self._clipped | transparent

    def colour(self, numbers: np.ndarray) -> np.ndarray:
        # Unsigned numbers wrap round, so adding the difference subtracts too.
        return self._colour + (numbers.reshape(self.planes.shape) - self.planes)

    def picture(self, channel: int) -> np.ndarray:
        """The mean of the channels, which has less rounding noise than green alone."""
        return self._colour @ np.full(self._colour.shape[2], 1 / self._colour.shape[2], np.float32)

    @cached_property
    def _clipped(self) -> np.ndarray:
        pixels = self._colour.reshape(-1, self._colour.shape[2])
        clipped = np.zeros(len(pixels), bool)
        for channel in pixels.T:
            counts = np.bincount(channel[:: len(channel) // _SAMPLE | 1], minlength=self.high + 1)
            rarer_neighbour = np.minimum(np.roll(counts, 1), np.roll(counts, -1))
            is_spike = (counts > _SPIKE * rarer_neighbour + 10) & (counts > _SPIKE_SHARE * counts.sum())
            is_spike[[0, -1]] = True
            clipped |= is_spike.take(channel)
        return clipped.reshape(self._colour.shape[:2])
