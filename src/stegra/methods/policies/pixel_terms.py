"""The terms that steer a lossless image's costs.

scale:  a constant; how the sample's own 3×3 surroundings compare with the wide area that HILL averages
tilt:   the changes of the four nearest neighbours (clustering: Li, Wang, Li, Tan and Huang, IEEE TIFS, 2015) and of the
        four diagonal ones; and four ways toward what the neighbours predict, which take back the noise that changes add
"""

from collections.abc import Sequence

import numpy as np

from stegra.carriers.base import LATTICES
from stegra.carriers.pixels import Pixels
from stegra.coding.probabilities import Costs
from stegra.support.compiling import inline, kernel
from stegra.support.threads import parallel_map

_STRIP = 64  # rows
_ONE = np.float32(1)


class PixelTerms:
    kind = "learned-pixels"
    start = np.array([0, 0, 0.8, 0, 0, 0, 0, 0], np.float32)
    reach = np.array([1, 1, 1.5, 1.5, 1, 1, 1.5, 0.6], np.float32)

    def __init__(self, carrier: Pixels) -> None:
        self.cover = carrier.planes
        self.hill = carrier.hill
        height, width, channels = self.cover.shape
        self.shapes: list[tuple[int, ...]] = [(-(-height // 8), -(-width // 8), channels)]

    def measure(self, costs: Costs) -> np.ndarray:
        raising = costs.up.reshape(self.cover.shape)
        sums = np.zeros((*self.shapes[0], 4), np.float32)

        def fill(job: tuple[int, int]) -> None:
            top, channel = job
            strip = _strip(self.cover, top, channel)
            strip_costs = np.ascontiguousarray(raising[top : top + _STRIP, :, channel])
            _add_up(strip, _residuals(strip), strip_costs, sums[top // 8 :], channel)

        parallel_map(fill, self._jobs())
        count, ease, residual, slope = sums.reshape(-1, 4).T
        ease, residual, slope = (
            np.log(total / count + floor) for total, floor in ((ease, 0.01), (residual, 0.5), (slope, 0.5))
        )
        return np.stack([-ease, ease - 0.5, residual - 2, 2 * (slope - residual)], axis=1)

    def bend(
        self, costs: Costs, numbers: np.ndarray, lattice: int, grid: int, actions: np.ndarray, out: Sequence[np.ndarray]
    ) -> None:
        planes, raising, lowering = (flat.reshape(self.cover.shape) for flat in (numbers, costs.up, costs.down))
        row, column = LATTICES[lattice]

        def fill(job: tuple[int, int]) -> None:
            top, channel = job
            now = _strip(planes, top, channel)
            changes = now - _strip(self.cover, top, channel)
            maps = (self.hill[top:], raising[top:], lowering[top:])
            up, down = (bent[top // 2 : (top + _STRIP) // 2] for bent in out)
            _bend(now, changes, _residuals(now), maps, actions[top // 8 :], row, column, channel, up, down)

        parallel_map(fill, self._jobs())

    def _jobs(self) -> list[tuple[int, int]]:
        return [(top, channel) for top in range(0, len(self.cover), _STRIP) for channel in range(self.cover.shape[2])]


def _strip(planes: np.ndarray, top: int, channel: int) -> np.ndarray:
    """Some rows of one channel, with a margin of two."""
    rows = planes[max(top - 2, 0) : top + _STRIP + 2, :, channel]
    below = min(top + _STRIP, len(planes)) + 2 - min(top + _STRIP + 2, len(planes))
    return np.pad(rows, ((max(2 - top, 0), below), (2, 2)), "reflect").astype(np.float32)


def _residuals(strip: np.ndarray) -> np.ndarray:
    """Four times the way from each sample to the KB filter's prediction of it, with a margin of one."""
    down = strip[:-2] + strip[2:] - 2 * strip[1:-1]
    return 2 * down[:, 1:-1] - down[:, :-2] - down[:, 2:]


@kernel
def _add_up(strip: np.ndarray, residuals: np.ndarray, costs: np.ndarray, sums: np.ndarray, channel: int) -> None:
    """For each block, over every other row: the samples, their inverse costs, their residuals and their slopes."""
    for y in range(0, len(costs), 2):
        for x in range(costs.shape[1]):
            block, here = sums[y >> 3, x >> 3, channel], strip[y + 2, x + 2]
            block[0] += _ONE
            block[1] += _ONE / costs[y, x]
            block[2] += abs(residuals[y + 1, x + 1])
            block[3] += abs(strip[y + 2, x + 3] - here) + abs(strip[y + 3, x + 2] - here)


@inline
def _sides(plane: np.ndarray, y: int, x: int) -> np.float32:
    return plane[y - 1, x] + plane[y + 1, x] + plane[y, x - 1] + plane[y, x + 1]


@inline
def _corners(plane: np.ndarray, y: int, x: int) -> np.float32:
    return plane[y - 1, x - 1] + plane[y - 1, x + 1] + plane[y + 1, x - 1] + plane[y + 1, x + 1]


@inline
def _within_one(x: np.float32) -> np.float32:
    return min(max(x, -_ONE), _ONE)


@kernel
def _bend(
    now: np.ndarray,
    changes: np.ndarray,
    residuals: np.ndarray,
    costs: tuple[np.ndarray, np.ndarray, np.ndarray],
    actions: np.ndarray,
    row: int,
    column: int,
    channel: int,
    up: np.ndarray,
    down: np.ndarray,
) -> None:
    """A sum t becomes the factor √(1 + t²) + t, which is like eᵗ but grows more gently."""
    hill, raising, lowering = costs
    for i in range(len(up)):
        for j in range(up.shape[1]):
            y, x = 2 * i + row, 2 * j + column
            cost, a = hill[y, x, channel], actions[y >> 3, x >> 3, channel]
            activity, steepness = np.float32(9), np.float32(8)
            for v in range(3):
                for u in range(3):
                    activity += abs(residuals[y + v, x + u])
                    steepness += abs(now[y + 1 + v, x + 1 + u] - now[y + 2, x + 2])
            residual, relative = residuals[y + 1, x + 1], min(activity * cost / np.float32(36), np.float32(1e3))
            wide = (
                np.float32(4) * residual
                - np.float32(2) * _sides(residuals, y + 1, x + 1)
                + _corners(residuals, y + 1, x + 1)
            )
            scale = a[0] + a[1] * np.float32(2) * (relative - np.float32(1.5)) / (relative + np.float32(1.5))
            tilt = a[2] * _within_one(_sides(changes, y + 2, x + 2)) + a[3] * _within_one(
                _corners(changes, y + 2, x + 2)
            )
            tilt += (a[4] * np.float32(3) * residual + a[5] * np.float32(0.25) * wide) / activity
            tilt += a[6] * (_sides(now, y + 2, x + 2) - np.float32(4) * now[y + 2, x + 2]) / steepness
            tilt += a[7] * np.float32(4) * residual / (np.float32(16) + residual * residual)
            factor = np.sqrt(_ONE + scale * scale) + scale
            root = np.sqrt(_ONE + tilt * tilt)
            up[i, j, channel] = raising[y, x, channel] * factor * (root - tilt)
            down[i, j, channel] = lowering[y, x, channel] * factor * (root + tilt)
