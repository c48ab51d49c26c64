"""Each channel of a carrier as 8×8 blocks of numbers, beside the picture that they make."""

from dataclasses import dataclass

import numpy as np

from stegra.carriers.base import Carrier
from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.coding.probabilities import Costs
from stegra.imaging import dct

MARGIN = 4
"""Pixels round a block that its energies depend on."""

_INSIDE = np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]
_PIXEL_STEP = 2.2  # tuned: a change of one level moves the differences more than a JPEG step of one does
_ROWS = 8  # of blocks, decoded at a time
_MODES = dct.inverse(np.eye(64).reshape(64, 8, 8)).reshape(64, 64)


@dataclass(frozen=True)
class Channel:
    up: np.ndarray
    """The costs of raising: [rows, columns, 8, 8]."""
    down: np.ndarray
    picture: np.ndarray
    """float32 [8 · rows, 8 · columns], with a mirrored margin."""
    step: float
    """The size of a typical change."""
    patterns: np.ndarray | None = None
    """[64, 64]: what raising each of a block's numbers adds to its pixels. None if they are the pixels."""
    coefficients: np.ndarray | None = None
    """A JPEG's."""

    def for_numbers(self, by_pixel: np.ndarray) -> np.ndarray:
        """Slopes against a block's pixels [..., 64] -> against its numbers."""
        return by_pixel if self.patterns is None else by_pixel @ self.patterns.T


def count(carrier: Carrier) -> int:
    return carrier.planes.shape[2] if isinstance(carrier, Pixels) else len(carrier.grids(carrier.numbers))


def of(carrier: Carrier, costs: Costs, index: int) -> Channel:
    """Its costs are views of `costs`. A lossless image's last partial blocks are left out."""
    if isinstance(carrier, Coefficients):
        coefficients, table = carrier.cost_arguments()[index]
        patterns = _MODES * table.reshape(64, 1).astype(np.float32)
        picture = _blank(8 * len(coefficients), 8 * coefficients.shape[1])
        for top in range(0, len(coefficients), _ROWS):
            strip = coefficients[top : top + _ROWS]
            pixels = strip.reshape(-1, 64).astype(np.float32) @ patterns
            dct.to_blocks(picture[_INSIDE])[top : top + _ROWS] = pixels.reshape(strip.shape)
        up, down = (carrier.grids(flat)[index] for flat in (costs.up, costs.down))
        return Channel(up, down, _mirrored(picture), float(table.mean()), patterns, coefficients)
    assert isinstance(carrier, Pixels)
    up, down = (dct.to_blocks(carrier.grids(flat)[0][..., index]) for flat in (costs.up, costs.down))
    return Channel(up, down, np.pad(carrier.picture(index), MARGIN, "symmetric"), _PIXEL_STEP)


def _blank(height: int, width: int) -> np.ndarray:
    return np.empty((height + 2 * MARGIN, width + 2 * MARGIN), np.float32)


def _mirrored(picture: np.ndarray) -> np.ndarray:
    """Its margin is filled in place, since a copy of a large photo's picture would raise the peak of memory."""
    for lines in (picture, picture.T):
        lines[:MARGIN] = lines[MARGIN : 2 * MARGIN][::-1]
        lines[-MARGIN:] = lines[-2 * MARGIN : -MARGIN][::-1]
    return picture
