"""HILL: Li, Wang, Huang and Li, "A new cost function for spatial image steganography", ICIP 2014.

    ρ = 1 / (|X * H| * L₁) * L₂

H is the 3×3 KB high-pass filter divided by 4, and L₁ and L₂ are 3×3 and 15×15 means.
"""

import numpy as np

from stegra.support.compiling import inline, kernel
from stegra.support.threads import parallel_map

TEXTURED = 2.0
"""Below this cost a sample is textured. Rounding a smooth surface to whole numbers alone gives a cost of about 3."""

_MARGIN = 9  # the three filters reach 1 + 1 + 7 pixels
_STRIP = 256
_LEAST_RESIDUAL = np.float32(np.finfo(np.float32).eps)


def hill(pixels: np.ndarray) -> np.ndarray:
    """[height, width, channels] -> float32 costs of the same shape, each channel on its own."""
    height, width, channels = pixels.shape
    padded = np.pad(pixels, ((_MARGIN, _MARGIN), (_MARGIN, _MARGIN), (0, 0)), "symmetric")
    rows = padded.reshape(len(padded), -1)
    costs = np.empty((height, width * channels), np.float32)

    def fill(top: int) -> None:
        _filter_rows(rows[top:], channels, np.zeros((4, 16, rows.shape[1]), np.float32), costs[top : top + _STRIP])

    parallel_map(fill, range(0, height, _STRIP))
    return costs.reshape(pixels.shape)


@inline
def _add_three(a: np.ndarray, b: np.ndarray, c: np.ndarray, middle: float, out: np.ndarray) -> None:
    for i in range(len(c)):
        out[i] = np.float32(a[i]) + np.float32(middle) * np.float32(b[i]) + np.float32(c[i])


@inline
def _add_five(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray, e: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = a[i] + b[i] + c[i] + d[i] + e[i]


@kernel
def _filter_rows(rows: np.ndarray, pixel: int, recent: np.ndarray, costs: np.ndarray) -> None:
    """Stream padded rows through all three filters, keeping each stage's last 16 rows. `pixel` samples make a pixel.

    A 15-wide sum is five sums of three. Running sums would be cheaper, but flat areas' huge costs swamp them.
    """
    residuals, inverses, threes = recent[0], recent[1], recent[2]
    line, other = recent[3, 0], recent[3, 1]
    for y in range(len(costs) + 2 * _MARGIN - 2):
        _add_three(rows[y], rows[y + 1], rows[y + 2], -2.0, line)
        residual = residuals[y & 3]
        _add_three(line, line[pixel:], line[2 * pixel :], -2.0, residual)
        for i in range(len(residual)):
            residual[i] = abs(residual[i])
        _add_three(residuals[(y - 2) & 3], residuals[(y - 1) & 3], residual, 1.0, line)
        inverse = inverses[y & 3]
        _add_three(line, line[pixel:], line[2 * pixel :], 1.0, inverse)
        for i in range(len(inverse)):
            inverse[i] = np.float32(4 * 9 / 225) / max(inverse[i], np.float32(4 * 9) * _LEAST_RESIDUAL)
        _add_three(inverses[(y - 2) & 3], inverses[(y - 1) & 3], inverse, 1.0, threes[y & 15])
        if y >= 2 * _MARGIN - 2:
            a, b, c, d = threes[(y - 12) & 15], threes[(y - 9) & 15], threes[(y - 6) & 15], threes[(y - 3) & 15]
            _add_five(a, b, c, d, threes[y & 15], line)
            _add_three(line, line[pixel:], line[2 * pixel :], 1.0, other)
            a, b, c, d = other[3 * pixel :], other[6 * pixel :], other[9 * pixel :], other[12 * pixel :]
            _add_five(other, a, b, c, d, costs[y - 2 * _MARGIN + 2])
