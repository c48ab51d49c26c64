"""Tilts that keep a JPEG's histograms in detailed balance: as many values move from x to x + 1 as move back.

    t± = ½ log(h(x ± 1) / h(x))

h counts the photo's own coefficients of one mode whose neighbours are about equally large.
"""

import numpy as np

from stegra.support.compiling import kernel

_LEVELS = 12  # of the neighbours' size, two to a doubling
_LARGEST = 15  # magnitude that is told apart; histograms are flat enough beyond it
_VALUES = 2 * _LARGEST + 1
_NEGLIGIBLE = 12  # a cost λρ at which a change is all but never made
_PRIOR = 1  # added to each count


class Histograms:
    """Of one component. Its coefficients and its costs λρ are [rows, columns, 8, 8], and the costs change in place."""

    def __init__(self, coefficients: np.ndarray) -> None:
        rows, columns = coefficients.shape[:2]
        bins = np.empty((rows, 64 * columns), np.uint16)
        self._counts = np.zeros((64, _LEVELS, _VALUES), np.int32)
        work = np.zeros((7, 64 * (columns + 2)), np.int16)
        _count(coefficients.reshape(rows, -1), work, bins, self._counts.ravel())
        self._bins = bins.ravel()

    def tilt_by_counts(self, up: np.ndarray, down: np.ndarray) -> None:
        """For costs that do not depend on the direction, nor much on the value."""
        self._tilt(self._counts + self._counts[..., ::-1] + 2 * _PRIOR, up, down)

    def tilt_by_flows(self, up: np.ndarray, down: np.ndarray) -> None:
        """For any costs: the expected changes out of each bin take the place of its count."""
        rising, falling = np.zeros((2, *self._counts.shape))
        _add_flows(self._bins, up.reshape(-1), down.reshape(-1), rising.ravel(), falling.ravel())
        self._tilt(rising + falling[..., ::-1] + _PRIOR, up, down)

    def _tilt(self, rising: np.ndarray, up: np.ndarray, down: np.ndarray) -> None:
        """`rising` is the flow from each x to x + 1. By symmetry, that from −x − 1 to −x is the flow back."""
        logs = np.log(rising[..., :-1], dtype=np.float32)
        raising = np.zeros(rising.shape, np.float32)
        raising[..., 1:-2] = (logs[..., ::-1] - logs)[..., 1:-1] / 2  # the outermost bins hold many values
        raising[0] = 0  # the DC has no peak at zero
        _subtract(raising.ravel(), self._bins, up.reshape(-1))
        _subtract(raising[..., ::-1].ravel(), self._bins, down.reshape(-1))


@kernel
def _add_flows(bins: np.ndarray, up: np.ndarray, down: np.ndarray, rising: np.ndarray, falling: np.ndarray) -> None:
    for i in range(len(bins)):
        if min(up[i], down[i]) < _NEGLIGIBLE:
            rise, fall = np.exp(-up[i]), np.exp(-down[i])
            rising[bins[i]] += rise / (1 + rise + fall)
            falling[bins[i]] += fall / (1 + rise + fall)


@kernel
def _subtract(tilts: np.ndarray, bins: np.ndarray, costs: np.ndarray) -> None:
    for i in range(len(bins)):
        costs[i] = max(costs[i] - tilts[bins[i]], np.float32(0))


def _adjacent(down: int, across: int) -> np.ndarray:
    """For each mode, whether there is an AC mode that far from it."""
    v, u = np.mgrid[:8, :8] + np.array([down, across])[:, None, None]
    return ((np.minimum(u, v) >= 0) & (np.maximum(u, v) < 8) & (u + v > 0)).ravel().astype(np.int16)


_LEFT, _RIGHT, _ABOVE, _BELOW = _adjacent(0, -1), _adjacent(0, 1), _adjacent(-1, 0), _adjacent(1, 0)
_EDGES = np.array([1, 2, 3, 5, 7, 11, 15, 22, 31, 45, 63], np.int16)  # where each level begins


@kernel
def _count(coefficients: np.ndarray, work: np.ndarray, bins: np.ndarray, counts: np.ndarray) -> None:
    """Each coefficient's bin is its mode, its level and its value.

    The neighbours are that mode in the four adjacent blocks, and the four adjacent modes.
    """
    rows, width = coefficients.shape
    own, sizes, modes, has = work[0], work[1], work[2], work[3:]
    for x in range(width):
        k = x & 63
        has[0, x], has[1, x], has[2, x], has[3, x], modes[x] = _LEFT[k], _RIGHT[k], _ABOVE[k], _BELOW[k], _LEVELS * k
    for y in range(rows):
        row, above, below = coefficients[y], coefficients[max(y - 1, 0)], coefficients[min(y + 1, rows - 1)]
        for x in range(width):
            own[64 + x] = abs(row[x])
        for x in range(width):
            size = np.int16(abs(above[x]) + abs(below[x]) + own[x] + own[x + 128])
            size += (
                has[0, x] * own[x + 63] + has[1, x] * own[x + 65] + has[2, x] * own[x + 56] + has[3, x] * own[x + 72]
            )
            sizes[x] = size
        for x in range(width):
            level = modes[x]
            for edge in range(len(_EDGES)):
                level += np.int16(sizes[x] >= _EDGES[edge])
            bins[y, x] = level * _VALUES + min(max(row[x], -_LARGEST), _LARGEST) + _LARGEST
        for x in range(width):
            counts[bins[y, x]] += 1
