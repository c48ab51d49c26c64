"""UNIWARD: Holub, Fridrich and Denemark, "Universal distortion function for steganography in an arbitrary domain",
EURASIP Journal on Information Security, 2014.

    ρ = Σ_k Σ_uv |ΔW_k(u, v)| / (σ + |W_k(u, v)|)

W_k are the three detail bands of an undecimated Daubechies-8 transform. The filters and the DCT are separable, and
both the transform and the sum reach one block each way. So each is a pass down and a pass across with an 8×24 matrix.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import uint64 as u  # an unsigned index needs no check for negatives, so loops vectorise
from numpy.typing import ArrayLike

from stegra.carriers.base import Domain
from stegra.imaging import dct
from stegra.methods.base import CostMethod
from stegra.support.compiling import inline, kernel
from stegra.support.threads import parallel_map

_HIGH = np.array([
    -0.05441584224310401, 0.31287159091429995, -0.6756307362972898, 0.5853546836542067,
    0.015829105256349306, -0.2840155429615469, -0.0004724845739132828, 0.12874742662047847,
    0.017369301001807547, -0.044088253930794755, -0.013981027917398282, 0.008746094047405777,
    0.004870352993451574, -0.00039174037337694705, -0.0006754494064505693, -0.00011747678412476953,
])  # fmt: skip
_LOW = _HIGH[::-1] * (-1) ** np.arange(16)
_LOW_PASS, _HIGH_PASS = 0, 1

_MARGIN = 2  # blocks
_SIDE = 28  # blocks, with the margins; a tile's planes stay in the second-level cache
_TILE = _SIDE - 2 * _MARGIN
_PLANE = _SIDE * _SIDE
"""A tile is 64 planes, one for each place in a block, so that every pass runs along whole planes."""


def _sliding(taps: np.ndarray, first: int) -> np.ndarray:
    """The filter for each position of the middle one of three blocks, its first tap `first` places before: [8, 24]."""
    return np.array([np.roll([*taps, *np.zeros(8)], 8 + i - first) for i in range(8)])


# Each bank is [(analysis, impact), (low, high), 8, 24]. The alignment is that of the authors' code, whose windows lie
# one sample late.
_OF_COEFFICIENTS = np.array(
    [
        [_sliding(taps, 7) @ np.kron(np.eye(3), dct.BASIS.T) for taps in (_LOW, _HIGH)],
        [np.abs(dct.BASIS @ _sliding(taps[::-1], 7)) for taps in (_LOW, _HIGH)],
    ],
    np.float32,
)
_OF_PIXELS = np.array(
    [[_sliding(taps[::-1], 7) for taps in (_LOW, _HIGH)], [np.abs(_sliding(taps, 8)) for taps in (_LOW, _HIGH)]],
    np.float32,
)


@inline
def _filter(matrix: np.ndarray, source: np.ndarray, target: np.ndarray, place: int, block: int, other: int) -> None:
    """Apply an 8×24 matrix along one axis. Its places lie `place` apart, its blocks `block`, and the other's `other`.

    The blocks at a tile's edge get values that mean nothing, and that only ever reach the margin.
    """
    for line in range(8):
        for row in range(8):
            taps, inputs, outputs = matrix[row], source[line * other :], target[line * other + row * place + block :]
            for i in range(_PLANE - 2 * block):
                total = np.float32(0)
                for k in range(8):
                    at = i + k * place
                    total += (
                        taps[k] * inputs[u(at)]
                        + taps[8 + k] * inputs[u(at + block)]
                        + taps[16 + k] * inputs[u(at + 2 * block)]
                    )
                outputs[u(i)] = total


@kernel
def _down(matrix: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    _filter(matrix, source, target, np.int64(8 * _PLANE), np.int64(_SIDE), np.int64(_PLANE))


@kernel
def _across(matrix: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    _filter(matrix, source, target, np.int64(_PLANE), np.int64(1), np.int64(8 * _PLANE))


@kernel
def _relative_change(
    blocks: np.ndarray, analysis: np.ndarray, impact: np.ndarray, sigma: np.float32, work: np.ndarray
) -> None:
    """A tile's blocks [_PLANE, 64] become their costs, but for its margin."""
    planes, column, band, weighed, total, costs = work[0], work[1], work[2], work[3], work[4], work[5]
    for block in range(_PLANE):
        for place in range(64):
            planes[u(place * _PLANE + block)] = blocks[block, place]
    costs[:] = 0
    for vertical in (_LOW_PASS, _HIGH_PASS):
        _down(analysis[vertical], planes, column)
        total[:] = 0
        for horizontal in range(_HIGH_PASS - vertical, _HIGH_PASS + 1):  # all but the band that is low both ways
            _across(analysis[horizontal], column, band)
            for i in range(len(band)):
                band[i] = np.float32(1) / (sigma + abs(band[i]))
            _across(impact[horizontal], band, weighed)
            for i in range(len(total)):
                total[i] += weighed[i]
        _down(impact[vertical], total, weighed)
        for i in range(len(costs)):
            costs[i] += weighed[i]
    for block in range(_PLANE):
        for place in range(64):
            blocks[block, place] = costs[u(place * _PLANE + block)]


def _by_tiles(
    tile_at: Callable[[int, int], np.ndarray], bank: np.ndarray, sigma: float, steps: ArrayLike, out: np.ndarray
) -> None:
    """Fill `out` [rows, columns, 8, 8]. `tile_at(top, left)` gives float32 [_SIDE, _SIDE, 8, 8] from that block on."""

    def fill(top: int) -> None:
        work = np.zeros((6, 64 * _PLANE), np.float32)
        for left in range(0, out.shape[1], _TILE):
            tile = np.ascontiguousarray(tile_at(top - _MARGIN, left - _MARGIN))
            _relative_change(tile.reshape(_PLANE, 64), bank[0], bank[1], np.float32(sigma), work)
            target = out[top : top + _TILE, left : left + _TILE]
            np.multiply(tile[_MARGIN:, _MARGIN:][: len(target), : target.shape[1]], steps, out=target)

    parallel_map(fill, range(0, len(out), _TILE))


def _mirrored(start: int, stop: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices into an axis that is reflected at both ends, and which of them are reflections."""
    index = np.arange(start, stop) % (2 * size)
    return np.minimum(index, 2 * size - 1 - index), index >= size


def j_uniward(coefficients: np.ndarray, steps: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Quantised coefficients [rows, columns, 8, 8] and their quantisation steps [8, 8] -> costs of the same shape."""
    rows, columns = coefficients.shape[:2]
    costs = np.empty(coefficients.shape, np.float32) if out is None else out
    scale = steps.astype(np.float32)

    def tile_at(top: int, left: int) -> np.ndarray:
        y, flip_y = _mirrored(top, top + _SIDE, rows)
        x, flip_x = _mirrored(left, left + _SIDE, columns)
        if not (flip_y.any() or flip_x.any()):
            return coefficients[top : top + _SIDE, left : left + _SIDE] * scale
        blocks = coefficients[y[:, None], x] * scale
        blocks[flip_y, :, 1::2] *= -1  # a mirrored block has its odd frequencies negated
        blocks[:, flip_x, :, 1::2] *= -1
        return blocks

    _by_tiles(tile_at, _OF_COEFFICIENTS, 2**-6, scale, costs)
    return costs


def s_uniward(pixels: np.ndarray) -> np.ndarray:
    """[height, width, channels] -> float32 costs of the same shape, each channel on its own."""
    height, width, channels = pixels.shape
    costs = np.empty((-(-height // 8) * 8, -(-width // 8) * 8, channels), np.float32)

    def tile_at(channel: int, top: int, left: int) -> np.ndarray:
        y, _ = _mirrored(8 * top, 8 * (top + _SIDE), height)
        x, _ = _mirrored(8 * left, 8 * (left + _SIDE), width)
        return dct.to_blocks(pixels[y[:, None], x, channel].astype(np.float32))

    for channel in range(channels):
        _by_tiles(partial(tile_at, channel), _OF_PIXELS, 1, np.float32(1), dct.to_blocks(costs[..., channel]))
    return np.ascontiguousarray(costs[:height, :width])


J_UNIWARD = CostMethod("j-uniward", (Domain.JPEG,), lambda carrier: carrier.costs_by_component(j_uniward))
S_UNIWARD = CostMethod("s-uniward", (Domain.PIXELS,), lambda carrier: carrier.costs(s_uniward(carrier.planes)))
