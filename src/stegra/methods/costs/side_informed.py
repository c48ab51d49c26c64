"""Side-informed costs (SI-UNIWARD): whoever holds the uncompressed picture can round a coefficient the other way.

With a rounding error e, a step toward the unrounded value costs (1 − 2|e|) ρ. A step away keeps the whole cost ρ, as
in the ternary form of Denemark and Fridrich, "Side-informed steganography with additive distortion", WIFS 2015.
"""

import numpy as np

from stegra.carriers.base import Carrier, Domain
from stegra.carriers.coefficients import Coefficients
from stegra.coding.probabilities import Costs
from stegra.errors import InputError
from stegra.imaging import dct, ycbcr
from stegra.imaging.files import ImageFile
from stegra.methods.base import CostMethod
from stegra.methods.costs.uniward import j_uniward

_LEAST_SHARE = 0.15  # of a cost: libjpeg's own rounding is a little biased, and undoing only its closest calls shows
_RATIONAL_MODES = np.ix_([0, 4], [0, 4])


def unrounded_plane(pixels: np.ndarray, index: int, factors: tuple[int, int] = (1, 1)) -> np.ndarray:
    """Grey or RGB [height, width, channels] -> the plane that libjpeg transforms for one component.

    `factors` are its subsampling, down and across.
    """
    down, across = factors
    padding = ((0, -len(pixels) % (8 * down)), (0, -pixels.shape[1] % (8 * across)))
    plane = np.pad(ycbcr.component(pixels, index), padding, "edge")
    if down * across == 1:
        return plane
    sums = plane.reshape(len(plane) // down, down, -1, across).sum(axis=(1, 3))
    bias = down - 1 + np.arange(sums.shape[1], dtype=np.float32) % 2  # libjpeg rounds down and up in turn
    return (sums + bias) // (down * across)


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
    luma = carrier.file.components[0]
    for index, (coefficients, steps) in enumerate(carrier.cost_arguments()):
        plane = unrounded_plane(carrier.file.precover, index, (luma.down, luma.across) if index else (1, 1))
        costs = side_informed(j_uniward(coefficients, steps), plane, coefficients, steps)
        carrier.grids(up)[index][:], carrier.grids(down)[index][:] = costs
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
