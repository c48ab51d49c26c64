"""JPEG's colour transform (JFIF)."""

import numpy as np

_ROWS = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32)
_SHIFTS = (128, 0, 0)


def component(pixels: np.ndarray, index: int) -> np.ndarray:
    """Y, Cb or Cr of grey or RGB [..., channels], in whole numbers about zero, as libjpeg transforms them.

    Of a decoded JPEG this gives back the decoder's own values, wherever no channel was clipped.
    """
    if pixels.shape[-1] == 1:
        return pixels[..., 0].astype(np.float32) - 128
    return np.floor(pixels.astype(np.float32) @ _ROWS[index] + np.float32(0.5)) - _SHIFTS[index]
