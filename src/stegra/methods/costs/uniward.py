"""UNIWARD: Holub, Fridrich and Denemark, "Universal distortion function for steganography in an arbitrary domain",
EURASIP Journal on Information Security, 2014.

    ρ = Σ_k Σ_uv |ΔW_k(u, v)| / (σ + |W_k(u, v)|)

W_k are the three detail bands of an undecimated Daubechies-8 transform. The filters and the DCT are separable, and
both the transform and the sum reach one block each way. So each is a pass down and a pass across with an 8×24 matrix.
"""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import as_strided

from stegra.carriers.base import Domain
from stegra.imaging import dct
from stegra.methods.base import CostMethod
from stegra.support.threads import parallel_map

_HIGH = np.array([
    -0.05441584224310401, 0.31287159091429995, -0.6756307362972898, 0.5853546836542067,
    0.015829105256349306, -0.2840155429615469, -0.0004724845739132828, 0.12874742662047847,
    0.017369301001807547, -0.044088253930794755, -0.013981027917398282, 0.008746094047405777,
    0.004870352993451574, -0.00039174037337694705, -0.0006754494064505693, -0.00011747678412476953,
])  # fmt: skip
_LOW = _HIGH[::-1] * (-1) ** np.arange(16)
_LOW_PASS, _HIGH_PASS = 0, 1
_BANDS = ((_LOW_PASS, _HIGH_PASS), (_HIGH_PASS, _LOW_PASS), (_HIGH_PASS, _HIGH_PASS))
_TILE = 32  # blocks a side; a tile's planes stay in the second-level cache


def _sliding(taps: np.ndarray, first: int) -> np.ndarray:
    """The filter for each position of the middle one of three blocks, its first tap `first` places before: [8, 24]."""
    return np.stack([np.pad(taps, (8 + i - first, first - i)) for i in range(8)])


# The alignment is that of the authors' code, whose windows lie one sample late.
_ANALYSIS = np.stack([_sliding(taps, 7) @ np.kron(np.eye(3), dct.BASIS.T) for taps in (_LOW, _HIGH)]).astype(np.float32)
_IMPACT = np.stack([np.abs(dct.BASIS @ _sliding(taps[::-1], 7)) for taps in (_LOW, _HIGH)]).astype(np.float32)


def _down(matrix: np.ndarray, plane: np.ndarray) -> np.ndarray:
    """Apply an 8×24 matrix to every three rows of blocks: [8·n, width] -> [8·(n − 2), width]."""
    (height, width), (row, column) = plane.shape, plane.strides
    windows = as_strided(plane, (height // 8 - 2, 24, width), (8 * row, row, column))
    return (matrix @ windows).reshape(-1, width)


def _relative_change(plane: np.ndarray, analysis: np.ndarray, impact: np.ndarray, sigma: float) -> np.ndarray:
    """The costs inside a tile that has a margin of two blocks."""
    columns = [_down(matrix, plane).T for matrix in analysis]
    sums: dict[int, np.ndarray] = {}
    for vertical, horizontal in _BANDS:
        band = _down(analysis[horizontal], columns[vertical])
        np.abs(band, out=band)
        band += sigma
        np.divide(1, band, out=band)
        across = _down(impact[horizontal], band)
        sums[vertical] = sums[vertical] + across if vertical in sums else across
    return _down(impact[_LOW_PASS], sums[_LOW_PASS].T) + _down(impact[_HIGH_PASS], sums[_HIGH_PASS].T)


def _mirrored(start: int, stop: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices into an axis that is reflected at both ends, and which of them are reflections."""
    index = np.arange(start, stop) % (2 * size)
    return np.minimum(index, 2 * size - 1 - index), index >= size


def j_uniward(coefficients: np.ndarray, steps: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Quantised coefficients [rows, columns, 8, 8] and their quantisation steps [8, 8] -> costs of the same shape."""
    rows, columns = coefficients.shape[:2]
    costs = np.empty(coefficients.shape, np.float32) if out is None else out
    scale = np.tile(steps.astype(np.float32), (_TILE + 4, _TILE + 4))

    def fill(corner: tuple[int, int]) -> None:
        top, left = corner
        y, flip_y = _mirrored(top - 2, min(top + _TILE, rows) + 2, rows)
        x, flip_x = _mirrored(left - 2, min(left + _TILE, columns) + 2, columns)
        blocks = coefficients[y[:, None], x]
        blocks[flip_y, :, 1::2] *= -1  # a mirrored block has its odd frequencies negated
        blocks[:, flip_x, :, 1::2] *= -1
        plane = dct.to_plane(blocks) * scale[: 8 * len(y), : 8 * len(x)]
        tile = _relative_change(plane, _ANALYSIS, _IMPACT, sigma=2**-6)
        tile *= scale[: tile.shape[0], : tile.shape[1]]
        costs[top : top + _TILE, left : left + _TILE] = dct.to_blocks(tile)

    parallel_map(fill, product(range(0, rows, _TILE), range(0, columns, _TILE)))
    return costs


def s_uniward(pixels: np.ndarray) -> np.ndarray:
    """[height, width, channels] -> float32 costs of the same shape, each channel on its own."""
    height, width, channels = pixels.shape
    costs, side = np.empty(pixels.shape, np.float32), 8 * _TILE
    analysis = np.stack([_sliding(taps[::-1], 7) for taps in (_LOW, _HIGH)]).astype(np.float32)
    impact = np.abs(np.stack([_sliding(taps, 8) for taps in (_LOW, _HIGH)])).astype(np.float32)

    def fill(corner: tuple[int, int, int]) -> None:
        top, left, channel = corner
        target = costs[top : top + side, left : left + side, channel]
        y, _ = _mirrored(top - 16, top + 16 + -(-len(target) // 8) * 8, height)
        x, _ = _mirrored(left - 16, left + 16 + -(-target.shape[1] // 8) * 8, width)
        tile = _relative_change(pixels[y[:, None], x, channel].astype(np.float32), analysis, impact, sigma=1)
        target[:] = tile[: len(target), : target.shape[1]]

    parallel_map(fill, product(range(0, height, side), range(0, width, side), range(channels)))
    return costs


J_UNIWARD = CostMethod("j-uniward", (Domain.JPEG,), lambda carrier: carrier.costs_by_component(j_uniward))
S_UNIWARD = CostMethod("s-uniward", (Domain.PIXELS,), lambda carrier: carrier.costs(s_uniward(carrier.planes)))
