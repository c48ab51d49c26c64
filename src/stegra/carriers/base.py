"""What every carrier offers."""

from abc import ABC, abstractmethod

import numpy as np

from stegra.coding.probabilities import Costs

LATTICES = ((0, 0), (0, 1), (1, 1), (1, 0))
"""The first row and column of each lattice. They go round a 2×2 cell, so that each borders the one before."""


class UnreachableError(Exception):
    """No file has these numbers."""


class Carrier(ABC):
    numbers: np.ndarray
    """Flat whole numbers, in the order of docs/format.md. Never changed in place."""
    low: int
    high: int
    unit: str
    """What a rate is counted against."""

    @abstractmethod
    def units(self) -> int:
        """How many of `unit` the image has."""

    @abstractmethod
    def wet(self) -> np.ndarray:
        """The positions whose numbers must not change."""

    @abstractmethod
    def write(self, numbers: np.ndarray) -> bytes:
        """The file that has these numbers."""

    def grids(self, flat: np.ndarray) -> list[np.ndarray]:
        """Views [rows, columns, ...] of an array that is laid out as `numbers`, if the carrier has lattices."""
        return []

    def lattice(self, flat: np.ndarray, index: int) -> list[np.ndarray]:
        """Views of one of the four interleaved lattices of each grid."""
        row, column = LATTICES[index]
        return [grid[row::2, column::2] for grid in self.grids(flat)]

    def raster(self) -> np.ndarray:
        """Whether the raster method may fill each number."""
        return np.zeros(len(self.numbers), bool)

    def costs(self, up: np.ndarray, down: np.ndarray | None = None) -> Costs:
        """Cost maps, with the wet positions forbidden in place."""
        flat, wet = up.reshape(-1), self.wet()
        costs = Costs(flat, flat if down is None else down.reshape(-1))
        costs.up[wet] = costs.down[wet] = np.inf
        return costs
