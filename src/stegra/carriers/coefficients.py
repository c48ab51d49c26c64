"""The quantised coefficients of a JPEG."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

import numpy as np

from stegra.carriers.base import BlockCarrier, Domain, Spectra, split_like
from stegra.coding.probabilities import Costs
from stegra.imaging import dct
from stegra.imaging.formats.jpeg import Jpeg
from stegra.imaging.formats.jpeg.structure import ZIGZAG
from stegra.imaging.planes import Plane


class Coefficients(BlockCarrier):
    domain = Domain.JPEG
    file: Jpeg
    low, high = -1023, 1023
    unit = "non-zero AC coefficient"
    flat_share = 0.01

    def __init__(self, file: Jpeg) -> None:
        self.file = file
        self.numbers = file.coefficients
        self.has_side_information = file.precover is not None
        self.tables = [component.steps for component in file.components]

    def units(self) -> int:
        return int(np.count_nonzero(self.numbers) - np.count_nonzero(self.numbers[::64]))

    def nominal_units(self) -> int:
        return self.units()

    def unchangeable(self) -> np.ndarray:
        """The file has no room for the low bits that an unfinished progression never sent."""
        parts = zip(self._block_starts(), self.file.components, strict=True)
        return np.concatenate(
            [(starts[..., None] + ZIGZAG[component.missing_bits != 0]).ravel() for starts, component in parts]
        )

    def wet(self) -> np.ndarray:
        positions = [self.unchangeable(), (self._partial_blocks()[:, None] * 64 + np.arange(64)).ravel()]
        # Encoders copy the DC of the last block that shows into the padding; a mismatch would be a fingerprint.
        for index, starts in enumerate(self._block_starts()):
            if self.file.is_padded(index):
                positions += [starts[-1], starts[:, -1]]
        return np.unique(np.concatenate(positions))

    def write(self, numbers: np.ndarray) -> bytes:
        return self.file.write(numbers)

    def decoded(self, numbers: np.ndarray) -> list[list[Plane]]:
        luma, *chroma = map(Plane.of_coefficients, self.grids(numbers), self.tables)
        return [[luma], chroma] if chroma else [[luma]]

    def grids(self, flat: np.ndarray) -> list[np.ndarray]:
        return self.file.planes(flat)

    def cost_arguments(self) -> list[tuple[np.ndarray, ...]]:
        """Each component's coefficients [rows, columns, 8, 8] and quantisation table [8, 8]."""
        return list(zip(self.grids(self.numbers), self.tables, strict=True))

    def costs_by_component(self, fill: Callable[[np.ndarray, np.ndarray, np.ndarray], object]) -> Costs:
        """`fill(coefficients, table, out)` writes one component's costs."""
        costs = np.empty(len(self.numbers), np.float32)
        for (coefficients, table), out in zip(self.cost_arguments(), self.grids(costs), strict=True):
            fill(coefficients, table, out)
        return self.costs(costs)

    def raster(self) -> np.ndarray:
        return np.tile(np.isin(np.arange(64), dct.MIDDLE_BAND), len(self.numbers) // 64)

    def block_channels(self) -> list[tuple[np.ndarray, Spectra]]:
        return [
            (blocks, partial(np.multiply, table.ravel(), dtype=np.float32)) for blocks, table in self.cost_arguments()
        ]

    def opponent_colours(self, channels: Sequence[np.ndarray]) -> tuple[np.ndarray, Sequence[np.ndarray]]:
        return channels[0], channels[1:3]

    def block_capacities(self) -> np.ndarray:
        capacities = np.count_nonzero(self.numbers.reshape(-1, 64)[:, 1:], axis=1)
        capacities[self._partial_blocks()] = 0
        return capacities

    def block_costs(self, chosen: np.ndarray) -> Costs:
        costs = np.full((len(self.numbers) // 64, 64), np.inf, np.float32)
        ends = np.cumsum([component.rows * component.columns for component in self.file.components])
        owners = np.searchsorted(ends, chosen, side="right")
        squared_steps = np.square(np.array(self.tables, np.float32).reshape(-1, 64))
        costs[chosen, 1:] = squared_steps[owners, 1:]
        return self.costs(costs)

    def _block_starts(self) -> list[np.ndarray]:
        """For each component, [rows, columns] of each block's first position."""
        shapes = [(component.rows, component.columns) for component in self.file.components]
        firsts = accumulate((rows * columns for rows, columns in shapes), initial=0)
        return [
            64 * (first + np.arange(shape[0] * shape[1])).reshape(shape)
            for first, shape in zip(firsts, shapes, strict=False)
        ]

    def _partial_blocks(self) -> np.ndarray:
        """Encoders fill these by repeating the last pixels, which leaves a pattern that a change would break."""
        edges = [np.empty(0, np.intp)]
        for index, starts in enumerate(self._block_starts()):
            is_short, is_narrow = self.file.has_partial_blocks(index)
            if is_short:
                edges.append(starts[-1])
            if is_narrow:
                edges.append(starts[:, -1])
        return np.concatenate(edges) // 64


class Band(Coefficients):
    """The same rows of each component of a JPEG, to weigh in place of the whole."""

    def __init__(self, whole: Coefficients, index: int, count: int) -> None:
        """One of `count` equal bands, from the top."""
        super().__init__(whole.file)
        self._whole = whole
        self._rows = [
            slice(len(grid) * index // count, len(grid) * (index + 1) // count) for grid in whole.grids(whole.numbers)
        ]
        self._parts = self._within(whole.numbers)
        self.numbers = np.concatenate(self._parts, axis=None)

    def grids(self, flat: np.ndarray) -> list[np.ndarray]:
        return split_like(flat, self._parts)

    def wet(self) -> np.ndarray:
        is_wet = np.zeros(len(self._whole.numbers), bool)
        is_wet[self._whole.wet()] = True
        return np.flatnonzero(np.concatenate(self._within(is_wet), axis=None))

    def in_the_whole(self, costs: Costs) -> Costs:
        """All outside the band is wet."""
        up, down = np.full((2, len(self._whole.numbers)), np.inf, np.float32)
        for everywhere, own in ((up, costs.up), (down, costs.down)):
            for target, grid in zip(self._within(everywhere), self.grids(own), strict=True):
                target[:] = grid
        return Costs(up, down)

    def _within(self, flat: np.ndarray) -> list[np.ndarray]:
        return [grid[rows] for grid, rows in zip(self._whole.grids(flat), self._rows, strict=True)]
