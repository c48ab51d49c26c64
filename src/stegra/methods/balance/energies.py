"""The statistics of a picture that its changes must not move.

    E = Σ log(s² + r²)

r is a finite difference of the picture, and s one of three scales. A JPEG has a sum for the differences that cross a
border between blocks, down, across or both ways, and another for those that cross none.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from math import comb

import numpy as np

from stegra.methods.balance.channels import MARGIN, Channel
from stegra.support.compiling import kernel

ORDERS = ((0, 1), (1, 0), (0, 2), (2, 0), (1, 1), (0, 3), (3, 0), (2, 2), (1, 2), (2, 1), (3, 3), (4, 4))
"""Of the differences, down and across."""

SCALES = np.array([0.3, 1, 3], np.float32)
"""In steps, for a difference of unit length."""

PATCH = 8 + 2 * MARGIN

_LENGTHS = np.sqrt([comb(2 * down, down) * comb(2 * across, across) for down, across in ORDERS], dtype=np.float32)
# Each is taken from an earlier one by at most one more difference each way. Number 0 is the picture itself.
_PARENTS = np.array([((0, 0), *ORDERS).index((max(down - 1, 0), max(across - 1, 0))) for down, across in ORDERS])
_STEPS = np.minimum(ORDERS, 1).astype(np.float32)


@dataclass(frozen=True)
class _Bank:
    """Every difference that touches one block, as a row of weights on the patch round it."""

    rows: np.ndarray
    """[differences, PATCH²], those of one sum together."""
    spans: list[slice]
    """The rows of each sum."""
    sums: np.ndarray
    """[ORDERS, 8, 8]: the sum that a difference belongs to, by the place of its first pixel in a block."""


@cache
def _bank(has_borders: bool) -> _Bank:
    groups: dict[tuple[int, bool, bool], list[np.ndarray]] = {}
    sums = np.zeros((len(ORDERS), 8, 8), np.intp)
    for index, (down, across) in enumerate(ORDERS):
        taps = np.outer(np.poly(np.ones(down)), np.poly(np.ones(across))) / _LENGTHS[index]
        for y, x in product(range(-down, 8), range(-across, 8)):
            key = (index, has_borders and y % 8 + down > 7, has_borders and x % 8 + across > 7)
            row = np.zeros((PATCH, PATCH), np.float32)
            row[MARGIN + y :, MARGIN + x :][: down + 1, : across + 1] = taps
            groups.setdefault(key, []).append(row.ravel())
            sums[index, y % 8, x % 8] = list(groups).index(key)
    ends = np.cumsum([0, *map(len, groups.values())])
    return _Bank(np.concatenate(list(groups.values())), [slice(*span) for span in pairwise(ends)], sums)


class SampledEnergies:
    """The energies near some of a channel's blocks, ordered by sum and then by scale."""

    def __init__(self, channel: Channel, rows: np.ndarray, columns: np.ndarray) -> None:
        self._bank = bank = _bank(channel.patterns is not None)
        self._squared_scales = np.square(SCALES * np.float32(channel.step))
        patches = np.lib.stride_tricks.sliding_window_view(channel.picture, (PATCH, PATCH))[8 * rows, 8 * columns]
        self._differences = bank.rows @ patches.reshape(len(rows), -1).T
        inside = bank.rows.reshape(-1, PATCH, PATCH)[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
        self._impacts = channel.for_numbers(inside.reshape(-1, 64))
        gradients = np.empty((len(bank.spans), len(SCALES), len(rows), 64), np.float32)
        for span, of_sum in zip(bank.spans, gradients, strict=True):
            r = self._differences[span]
            np.matmul((r / (self._squared_scales[:, None, None] + r * r)).mT, 2 * self._impacts[span], out=of_sum)
        self.gradients = gradients.reshape(-1, 64 * len(rows))
        """[energies, blocks × 64]"""

    def growth(self, changes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What changes [blocks, 64] add to each energy, whatever their sign: the mean of their effect and of their
        opposites'. Each block counts by its weight."""
        moves = self._impacts @ changes.T
        ratios = np.empty((len(self._bank.spans), len(SCALES), len(changes)), np.float64)
        for span, of_sum in zip(self._bank.spans, ratios, strict=True):
            _multiply_ratios(self._differences[span], moves[span], self._squared_scales, of_sum)
        return (np.log(ratios) @ weights).ravel() / 2


@kernel
def _multiply_ratios(differences: np.ndarray, moves: np.ndarray, squared_scales: np.ndarray, out: np.ndarray) -> None:
    """The product over a sum's differences of (s² + (r + d)²)(s² + (r − d)²) / (s² + r²)², which saves logarithms."""
    out[:] = 1
    for row in range(len(differences)):
        for scale, s2 in enumerate(squared_scales):
            for block in range(differences.shape[1]):
                r, d = differences[row, block], moves[row, block]
                before = s2 + r * r
                out[scale, block] *= (s2 + (r + d) * (r + d)) * (s2 + (r - d) * (r - d)) / (before * before)


class WeightedEnergy:
    """Σ τ E over a whole channel, in tiles of at most `width` pixels."""

    def __init__(self, channel: Channel, tau: np.ndarray, width: int) -> None:
        by_place = tau.reshape(-1, len(SCALES))[_bank(channel.patterns is not None).sums]
        places = np.arange(-MARGIN, width + MARGIN) % 8
        self._weights = np.ascontiguousarray(2 * by_place[:, places[:8]][:, :, places].swapaxes(2, 3), np.float32)
        self._squared_scales = np.square(np.outer(_LENGTHS, SCALES) * np.float32(channel.step))

    def gradient(self, tile: np.ndarray) -> np.ndarray:
        """Against each pixel of a tile of whole blocks, which is given with its margin and comes back without."""
        work = np.empty((len(ORDERS) + 1, tile.size), np.float32)
        work[0].reshape(tile.shape)[:] = tile
        _propagate(work, tile.shape[1], self._weights, self._squared_scales)
        return work[0].reshape(tile.shape)[MARGIN:-MARGIN, MARGIN:-MARGIN]


@kernel
def _propagate(work: np.ndarray, width: int, weights: np.ndarray, squared_scales: np.ndarray) -> None:
    """Take the differences of the picture in work[0], turn each into its slope, and carry those back to the picture.

    The rows lie end to end. A difference that runs from one row into the next reaches only the margins.
    """
    size = work.shape[1] - width - 1
    for index in range(len(_PARENTS)):
        down, across = _STEPS[index]
        parent, own = work[_PARENTS[index]], work[index + 1]
        right, below, diagonal = parent[1:], parent[width:], parent[width + 1 :]
        for i in range(size):
            own[i] = parent[i] - across * right[i] - down * (below[i] - across * diagonal[i])
        own[size:] = 0
    work[0] = 0
    for index in range(len(_PARENTS)):
        fine, middle, coarse = squared_scales[index]
        for y in range(work.shape[1] // width):
            row, w = work[index + 1, y * width :], weights[index, y & 7]
            for x in range(width):
                r2 = row[x] * row[x]
                row[x] *= w[0, x] / (fine + r2) + w[1, x] / (middle + r2) + w[2, x] / (coarse + r2)
    for index in range(len(_PARENTS) - 1, -1, -1):
        down, across = _STEPS[index]
        parent, diagonal = work[_PARENTS[index], width + 1 :], work[index + 1]
        above, left, own = diagonal[1:], diagonal[width:], diagonal[width + 1 :]
        for i in range(size):
            parent[i] += own[i] - across * left[i] - down * (above[i] - across * diagonal[i])
