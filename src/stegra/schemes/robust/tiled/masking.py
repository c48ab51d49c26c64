"""How strong the pattern may be at each cell."""

import numpy as np

from stegra.schemes.robust.planes import eroded, smoothed

_IN_A_SKY = 1.2  # the most, as a standard deviation in levels of 255, where there is no texture at all
_ANYWHERE = 4
_FADE = 6  # levels from pure black or white


class Mask:
    def __init__(self, cells: np.ndarray) -> None:
        detail = np.sqrt(smoothed(np.square(cells - smoothed(cells, 2))))
        # The least detail nearby, so that an edge does not lend its cover to the sky beside it.
        texture = smoothed(eroded(detail, 2), 2)
        self._shape = (1 + np.square(texture / 0.6)) ** 0.17
        self._limit = np.minimum(np.hypot(_IN_A_SKY, texture), _ANYWHERE)
        self._unclipped = np.clip(np.minimum(cells, 255 - cells) / _FADE, 0, 1)

    def amplitudes(self, strength: float) -> np.ndarray:
        """`strength` is the standard deviation that is wanted in a smooth area. Texture gets more."""
        return np.minimum(np.float32(strength) * self._shape, self._limit) * self._unclipped
