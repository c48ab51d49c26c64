"""The terms that steer a JPEG's costs.

scale:  a constant; whether the coefficient is zero; its frequency
tilt:   toward going on with the changes across the block's borders (Li, Zhang, Chen, Zhou and Yu, IH&MMSec 2018);
        toward closing the jumps, and the kinks, that the picture has at those borders; toward zero, from ±1 and from
        larger values
"""

from collections.abc import Sequence

import numpy as np

from stegra.carriers.base import LATTICES
from stegra.carriers.coefficients import Coefficients
from stegra.coding.probabilities import Costs
from stegra.imaging import dct
from stegra.support.compiling import inline, kernel
from stegra.support.threads import parallel_map

_STRIP = 32  # rows of blocks
_ZERO, _ONE = np.float32(0), np.float32(1)
_FREQUENCY = (np.add(*np.mgrid[:8, :8]).ravel() / 3.5 - 1).astype(np.float32)
_FLIP = ((-1) ** np.arange(8)).astype(np.float32)  # a basis function at a block's far border, against its near one
_EDGE = dct.BASIS[:, 0].astype(np.float32)
_JUMP = (1.5 * dct.BASIS[:, 0] - 0.5 * dct.BASIS[:, 1]).astype(np.float32)  # carried on to the border itself
_KINK = (dct.BASIS[:, 0] - dct.BASIS[:, 1]).astype(np.float32)


class CoefficientTerms:
    kind = "learned-jpeg"
    start = np.array([0, 0, 0, 0.3, 0, 0, 0, 0], np.float32)
    reach = np.array([1, 0.5, 0.25, 1, 0.4, 1, 1, 1], np.float32)

    def __init__(self, carrier: Coefficients) -> None:
        self.carrier = carrier
        self.cover = self._flat_blocks(carrier.numbers)
        self.steps = [table.astype(np.float32).ravel() for table in carrier.tables]
        self.shapes: list[tuple[int, ...]] = [grid.shape[:2] for grid in self.cover]

    def _flat_blocks(self, flat: np.ndarray) -> list[np.ndarray]:
        return [grid.reshape(*grid.shape[:2], 64) for grid in self.carrier.grids(flat)]

    def measure(self, costs: Costs) -> np.ndarray:
        raising = self._flat_blocks(costs.up)

        def of_grid(grid: int) -> np.ndarray:
            sums = np.empty((3, self.cover[grid].size // 64), np.float32)
            _add_up(self.cover[grid].reshape(-1, 64), raising[grid].reshape(-1, 64), sums)
            ease, nonzero, total = np.log(sums + np.array([[1e-6], [1], [1]], np.float32))
            coarseness = np.full_like(ease, 1.5 * np.log(self.steps[grid].mean() / 14))
            return np.stack(
                [3 - ease, 1.5 * (nonzero - 2.7), 2 * (total - nonzero) - 1.5, np.clip(coarseness, -1.4, 1.1)], axis=1
            )

        return np.concatenate(parallel_map(of_grid, range(len(self.cover))))

    def bend(
        self, costs: Costs, numbers: np.ndarray, lattice: int, grid: int, actions: np.ndarray, out: Sequence[np.ndarray]
    ) -> None:
        now, raising, lowering = (self._flat_blocks(flat)[grid] for flat in (numbers, costs.up, costs.down))
        up, down = (bent.reshape(*bent.shape[:2], 64) for bent in out)
        row, column = LATTICES[lattice]

        def fill(first: int) -> None:
            part = slice(first, first + _STRIP)
            work = np.empty((8, 64), np.float32)
            _bend(
                now,
                self.cover[grid],
                self.steps[grid],
                (raising, lowering),
                actions,
                2 * first + row,
                column,
                work,
                up[part],
                down[part],
            )

        parallel_map(fill, range(0, len(up), _STRIP))


@kernel
def _add_up(blocks: np.ndarray, costs: np.ndarray, sums: np.ndarray) -> None:
    """For each block: its inverse costs, and the count and the sum of its non-zero AC magnitudes."""
    for block in range(len(blocks)):
        ease = nonzero = total = np.int32(0)
        for k in range(64):
            magnitude = np.int32(abs(blocks[block, k])) * np.int32(k > 0)
            ease += np.int32(min(np.float32(1 << 20) / costs[block, k], np.float32(1 << 24)))  # whole numbers vectorise
            nonzero += np.int32(magnitude > 0)
            total += magnitude
        sums[0, block], sums[1, block], sums[2, block] = ease / (1 << 20), nonzero, total


@inline
def _pull(gaps: np.ndarray, profile: np.ndarray, sign: np.float32, work: np.ndarray, out: np.ndarray) -> None:
    """How far raising each coefficient closes the gaps at the four borders, in the measure `profile`.

    `gaps` [4, 64] are the left, right, upper and lower neighbours, mirrored, less the block (or plus it, for a kink).
    """
    for line in range(8):
        left = right = np.float32(0)
        for k in range(8):
            left += gaps[0, 8 * line + k] * profile[k]
            right += gaps[1, 8 * line + k] * profile[k] * _FLIP[k]
        for k in range(8):
            out[8 * line + k] = sign * profile[k] * (left + right * _FLIP[k])
    for k in range(8):
        upper = lower = np.float32(0)
        for line in range(8):
            upper += gaps[2, 8 * line + k] * profile[line]
            lower += gaps[3, 8 * line + k] * profile[line] * _FLIP[line]
        work[k], work[8 + k] = upper, lower
    for line in range(8):
        for k in range(8):
            out[8 * line + k] += sign * profile[line] * (work[k] + work[8 + k] * _FLIP[line])


_MIRRORS = np.stack(2 * [np.tile(_FLIP, 8)] + 2 * [_FLIP.repeat(8)])


@inline
def _gaps(
    now: np.ndarray,
    cover: np.ndarray,
    steps: np.ndarray,
    y: int,
    x: int,
    own_weight: np.float32,
    cover_weight: np.float32,
    gaps: np.ndarray,
) -> None:
    """For each neighbour of block (y, x): mirrored(now − cover_weight · cover) + own_weight · the block itself."""
    rows = (y, y, max(y - 1, 0), min(y + 1, len(now) - 1))
    columns = (max(x - 1, 0), min(x + 1, now.shape[1] - 1), x, x)
    for side in range(4):
        v, u = rows[side], columns[side]
        present = np.float32(v != y or u != x)
        for k in range(64):
            beside = (np.float32(now[v, u, k]) - cover_weight * np.float32(cover[v, u, k])) * _MIRRORS[side, k]
            gaps[side, k] = present * steps[k] * (beside + own_weight * np.float32(now[y, x, k]))


@kernel
def _bend(
    now: np.ndarray,
    cover: np.ndarray,
    steps: np.ndarray,
    costs: tuple[np.ndarray, np.ndarray],
    actions: np.ndarray,
    row: int,
    column: int,
    work: np.ndarray,
    up: np.ndarray,
    down: np.ndarray,
) -> None:
    """A sum t becomes the factor √(1 + t²) + t, which is like eᵗ but grows more gently."""
    raising, lowering = costs
    gaps, follow, jump, kink, spare = work[:4], work[4], work[5], work[6], work[7]
    for i in range(len(up)):
        for j in range(up.shape[1]):
            y, x = 2 * i + row, 2 * j + column
            _gaps(now, cover, steps, y, x, _ZERO, _ONE, gaps)  # the neighbours' changes
            _pull(gaps, _EDGE, np.float32(4), spare, follow)
            _gaps(now, cover, steps, y, x, -_ONE, _ZERO, gaps)  # the neighbours less the block
            _pull(gaps, _JUMP, _ONE, spare, jump)
            _gaps(now, cover, steps, y, x, _ONE, _ZERO, gaps)  # the neighbours plus the block
            _pull(gaps, _KINK, -_ONE, spare, kink)
            constant, on_zeros, by_frequency, following, on_jumps, on_kinks, from_one, from_more = actions[y, x]
            for k in range(64):
                value, step = np.float32(now[y, x, k]), steps[k]
                scale = constant + on_zeros * (np.float32(value == 0) - np.float32(0.5)) + by_frequency * _FREQUENCY[k]
                tilt = following * follow[k] / (abs(follow[k]) + step) * np.float32(2)
                tilt += on_jumps * jump[k] / (abs(jump[k]) + step) + on_kinks * kink[k] / (abs(kink[k]) + step)
                toward_zero = from_one if abs(value) == 1 else from_more
                tilt -= toward_zero * np.float32(0.5) * min(max(value, -_ONE), _ONE) * np.float32(k > 0)
                factor = np.sqrt(_ONE + scale * scale) + scale
                root = np.sqrt(_ONE + tilt * tilt)
                up[i, j, k] = raising[y, x, k] * factor * (root - tilt)
                down[i, j, k] = lowering[y, x, k] * factor * (root + tilt)
