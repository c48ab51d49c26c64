"""What every carrier offers."""

from abc import ABC, abstractmethod

import numpy as np

from stegra.coding.weights import Costs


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
    def frozen(self) -> np.ndarray:
        """The positions whose numbers must not change."""

    @abstractmethod
    def write(self, numbers: np.ndarray) -> bytes:
        """The file that has these numbers."""

    def lattices(self) -> np.ndarray | None:
        """Which of four interleaved lattices each number is in, if the carrier has them."""
        return None

    def raster(self) -> np.ndarray | None:
        """The positions that the raster method fills, in order, if the carrier has them."""
        return None

    def costs(self, up: np.ndarray, down: np.ndarray | None = None) -> Costs:
        """Cost maps, with the frozen positions forbidden in place."""
        flat, frozen = up.reshape(-1), self.frozen()
        costs = Costs(flat, flat if down is None else down.reshape(-1))
        costs.up[frozen] = costs.down[frozen] = np.inf
        return costs


def checkerboard(rows: int, columns: int) -> np.ndarray:
    """uint8 [rows, columns]: the lattice of each place. They go round a 2×2 cell, so each borders the one before."""
    return np.tile(np.array([[0, 1], [3, 2]], np.uint8), (rows // 2 + 1, columns // 2 + 1))[:rows, :columns]
