"""Side-informed costs (SI-UNIWARD): whoever holds the uncompressed picture can round a coefficient the other way.

With a rounding error e, a step toward the unrounded value costs (1 − 2|e|) ρ. A step away keeps the whole cost ρ, as
in the ternary form of Denemark and Fridrich, "Side-informed steganography with additive distortion", WIFS 2015.
"""

import numpy as np

from stegra.carriers.base import Carrier, Domain
from stegra.carriers.coefficients import Coefficients
from stegra.coding.probabilities import Costs
from stegra.errors import InputError
from stegra.imaging import dct
from stegra.imaging.files import ImageFile
from stegra.methods.base import CostMethod
from stegra.methods.costs.uniward import j_uniward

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


def _weigh(carrier: Coefficients) -> Costs:
    assert carrier.file.precover is not None
    up, down = np.empty((2, len(carrier.numbers)), np.float32)
    planes = components(carrier.file.precover)
    for (coefficients, steps), plane, raising, lowering in zip(
        carrier.cost_arguments(), planes, carrier.grids(up), carrier.grids(down), strict=True
    ):
        raising[:], lowering[:] = side_informed(j_uniward(coefficients, steps), plane, coefficients, steps)
    return carrier.costs(up, down)


class _SideInformed(CostMethod):
    def carrier(self, file: ImageFile) -> Carrier:
        carrier = super().carrier(file)
        if not carrier.has_side_information:
            raise InputError(
                f"{self.name} needs a cover that is not yet a JPEG", "give it a PNG, and name the output .jpg"
            )
        return carrier


SI_UNIWARD = _SideInformed("si-uniward", (Domain.JPEG,), _weigh)
