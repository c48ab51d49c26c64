"""How much of a picture's lowest bits was replaced: the weighted stego-image estimate.

    p = 2 Σ w (x − x̄) (x − x̂) / Σ w

x̄ is x with its lowest bit flipped, x̂ is predicted from its neighbours, and w is larger where that is easier. Ker and
Böhme, "Revisiting weighted stego-image steganalysis", Proc. SPIE 6819, 2008.
"""

import numpy as np

from stegra.imaging.planes import kb_residuals
from stegra.support.threads import parallel_map

_BAND = 16  # rows
_MOST_COLUMNS = 768
_LEAST_RATE = 0.1
_SMALLEST_SIDE = 48
_LEAST_RATE_OF_A_BAND = 0.6  # for a message that was written row by row
_DEVIATIONS = 4.5


def message_bytes(pixels: np.ndarray) -> int:
    """Of [height, width, channels]. 0 unless the estimate is clearly above what a clean photo gives."""
    if min(pixels.shape[:2]) < _SMALLEST_SIDE:
        return 0
    left = max(pixels.shape[1] - _MOST_COLUMNS, 0) // 2
    middle = pixels[:, left : left + _MOST_COLUMNS]
    bands = [middle[top : top + _BAND + 2] for top in range(0, len(pixels) - 2, _BAND)]
    sums, variances, weights = np.transpose(parallel_map(_sums, bands))
    rate, rates = sums.sum() / weights.sum(), sums / weights
    is_filled = (rates > _LEAST_RATE_OF_A_BAND) & (sums > 2 * _DEVIATIONS * np.sqrt(variances))
    is_clear = rate > _LEAST_RATE and sums.sum() > _DEVIATIONS * np.sqrt(variances.sum())
    if not (is_clear or is_filled[0] or is_filled[-1]):
        return 0
    # Where only some rows were filled, the weights would count them unevenly.
    is_partial = is_filled.any() and np.median(rates) < _LEAST_RATE
    share = np.mean(np.minimum(rates, 1) * is_filled) if is_partial else min(rate, 1)
    return max(int(share * pixels.size / 8), 1)


def _sums(band: np.ndarray) -> tuple[float, float, float]:
    """The estimate's numerator, that numerator's variance, and its denominator."""
    residuals = kb_residuals(band)
    values = band[1:-1, 1:-1]
    around = np.stack([band[:-2, 1:-1], band[2:, 1:-1], band[1:-1, :-2], band[1:-1, 2:]]).astype(np.float32)
    weights = 1 / (5 + around.var(axis=0))
    is_grey = band.shape[2] == 1 or (band[..., 0] == band[..., 1]).all()
    if not is_grey:  # the channels share most of their noise, and none of their changes
        others = (residuals.sum(axis=2, keepdims=True) - residuals) / (band.shape[2] - 1)
        residuals = residuals - others * np.vdot(weights * residuals, others) / (
            np.vdot(weights * others, others) + 1e-6
        )
    terms = 2 * weights * (2 * (values & 1).astype(np.float32) - 1) * residuals
    return float(terms.sum()), float(np.vdot(terms, terms)), float(weights.sum())
