"""Side-informed costs (SI-UNIWARD): whoever holds the uncompressed picture can round a coefficient the other way.

With a rounding error e, a step toward the unrounded value costs (1 − 2|e|) ρ. A step away keeps the whole cost ρ, as
in the ternary form of Denemark and Fridrich, "Side-informed steganography with additive distortion", WIFS 2015.
"""

import numpy as np

from stegra.imaging import dct

_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32)
_LEAST_SHARE = 0.15  # of a cost: libjpeg's own rounding is a little biased, and undoing only its closest calls shows
_RATIONAL_MODES = np.ix_([0, 4], [0, 4])


def components(pixels: np.ndarray) -> list[np.ndarray]:
    """Grey or RGB [height, width, channels] -> the planes that libjpeg transforms when it does not subsample."""
    padded = np.pad(pixels, ((0, -len(pixels) % 8), (0, -pixels.shape[1] % 8), (0, 0)), "edge").astype(np.float32)
    if pixels.shape[2] == 1:
        return [padded[..., 0] - 128]
    return [np.floor(padded @ row + 0.5) - shift for row, shift in zip(_YCBCR, (128, 0, 0), strict=True)]


def side_informed(costs: np.ndarray, plane: np.ndarray, coefficients: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Costs [rows, columns, 8, 8] of a JPEG's coefficients -> those of raising and of lowering: [2, rows, ...]."""
    error = dct.forward(dct.to_blocks(plane)) / steps - coefficients
    discount = np.maximum(1 - 2 * np.abs(error), _LEAST_SHARE)
    # These four modes are often exactly halfway, and always choosing those would show in their histograms.
    rational = discount[(..., *_RATIONAL_MODES)]
    discount[(..., *_RATIONAL_MODES)] = np.where(rational <= _LEAST_SHARE, 1, rational)
    return np.stack([costs * np.where(error > 0, discount, 1), costs * np.where(error < 0, discount, 1)])
