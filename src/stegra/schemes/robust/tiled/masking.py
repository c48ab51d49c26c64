"""How strong the pattern may be at each cell."""

import numpy as np

from stegra.schemes.robust.planes import eroded, smoothed

_MOST = 4.8  # as a standard deviation in levels of 255
_UNDER_TEXTURE = 1.2
_FADE = 6  # levels from pure black or white


class Mask:
    def __init__(self, cells: np.ndarray) -> None:
        detail = np.sqrt(smoothed(np.square(cells - smoothed(cells, 2))))
        # The least detail nearby, so that an edge does not lend its cover to the sky beside it.
        texture = smoothed(eroded(detail, 2), 2)
        self._shape = (1 + np.square(texture / 0.6)) ** 0.07
        self._masked = _UNDER_TEXTURE * texture
        self._unclipped = np.clip(np.minimum(cells, 255 - cells) / _FADE, 0, 1)

    def amplitudes(self, strength: float, in_a_sky: float) -> np.ndarray:
        """Standard deviations: `strength`, and a little more in texture, but `in_a_sky` at most where there is none."""
        limit = np.minimum(np.hypot(np.float32(in_a_sky), self._masked), _MOST)
        return np.minimum(np.float32(strength) * self._shape, limit) * self._unclipped
