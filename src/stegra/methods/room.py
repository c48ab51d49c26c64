"""How much room a cover has for changes, by its size, its texture and its quality.

MiPOD's deflection δ² = Σ p² I sums each number's Fisher information I. Here the square of the hand-made cost ρ stands
for it. A cover's room is the entropy of the changes p ∝ exp(−λρ) whose deflection has a fixed size. It grows about as
the square root of the number of samples.
"""

import math

import numpy as np

from stegra.carriers.base import Carrier
from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.coding.probabilities import scattered
from stegra.imaging.formats.bitmap import Bitmap
from stegra.methods.costs.uniward import j_uniward

# In the units of J-UNIWARD and of HILL, and near the deflection of the default limit.
_JPEG_DEFLECTION, _PIXEL_DEFLECTION = 600, 18
_PATCHES = 12  # along each side of a large JPEG
_PATCH, _MARGIN = 8, 2  # blocks a side, and those at each edge whose costs depend on blocks outside it
_DEAREST = 1e9


def room(carrier: Carrier) -> float:
    """In bits."""
    if isinstance(carrier, Coefficients):
        samples = [(_sampled_costs(*component), component[0].size) for component in carrier.cost_arguments()]
        return _bits_at(_JPEG_DEFLECTION, samples)
    assert isinstance(carrier.file, Bitmap)
    costs = (carrier if isinstance(carrier, Pixels) else Pixels(carrier.file)).hill.ravel()
    return _bits_at(_PIXEL_DEFLECTION, [(costs[scattered(len(costs))], len(costs))])


def _sampled_costs(coefficients: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """From a mosaic of evenly spaced patches."""
    (rows, inner_rows), (columns, inner_columns) = map(_patches, coefficients.shape[:2])
    costs = j_uniward(coefficients[np.ix_(rows, columns)], steps)[np.ix_(inner_rows, inner_columns)].ravel()
    return costs[scattered(len(costs))]


def _patches(blocks: int) -> tuple[np.ndarray, np.ndarray]:
    """Along one side: the blocks of the mosaic, and whether each is clear of its patch's margins."""
    if blocks <= _PATCHES * _PATCH:
        return np.arange(blocks), np.ones(blocks, bool)
    firsts = ((np.arange(_PATCHES) + 0.5) * blocks / _PATCHES - _PATCH / 2).astype(int)
    places = np.tile(np.arange(_PATCH), _PATCHES)
    return firsts.repeat(_PATCH) + places, (places >= _MARGIN) & (places < _PATCH - _MARGIN)


def _bits_at(deflection: float, samples: list[tuple[np.ndarray, int]]) -> float:
    """Each sample of costs stands for so many numbers."""
    costs = np.minimum(np.concatenate([sample for sample, _ in samples]), _DEAREST)
    weights = np.concatenate([np.full(len(sample), size / len(sample), np.float32) for sample, size in samples])
    low, high = -12.0, 8.0  # of log λ
    while high - low > 0.005:
        middle = (low + high) / 2
        scaled = np.minimum(math.exp(middle) * costs, 35)
        probabilities = 1 / (np.exp(scaled) + 2)
        is_too_many = np.square(probabilities * costs) @ weights > deflection**2
        low, high = (middle, high) if is_too_many else (low, middle)
    return float((2 * probabilities * scaled - np.log1p(-2 * probabilities)) @ weights) / math.log(2)
