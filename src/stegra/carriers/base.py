"""What every carrier offers. All that differs between JPEG and pixels belongs here."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

import numpy as np

from stegra.coding.probabilities import Costs
from stegra.imaging.files import ImageFile
from stegra.imaging.planes import Plane

LATTICES = ((0, 0), (0, 1), (1, 1), (1, 0))
"""The first row and column of each lattice. They go round a 2×2 cell, so that each borders the one before."""

Spectra = Callable[[np.ndarray], np.ndarray]
"""Some blocks as they are stored [blocks, 64] -> their DCT coefficients, float32 [blocks, 64]."""


class Domain(Enum):
    JPEG = "JPEG files"
    PIXELS = "lossless images"
    BRIGHTNESS = "the brightness of lossless images"
    BLOCK_DCT = "the block DCT of lossless images"


class UnreachableError(Exception):
    """No file has these numbers."""


class Carrier(ABC):
    domain: Domain
    file: ImageFile
    numbers: np.ndarray
    """Flat whole numbers, in the order of docs/format.md. Never changed in place."""
    low: int
    high: int
    unit: str
    """What a rate is counted against."""
    flat_share: float
    """The share of its numbers that count as units even in a flat image, if the user accepts detection."""
    has_side_information = False
    """Whether the numbers were rounded here, from a picture that is still at hand."""

    @property
    def changes_channels_apart(self) -> bool:
        """Whether red, green and blue are each changed on their own."""
        return False

    @abstractmethod
    def units(self) -> int:
        """How many of `unit` the image has."""

    @abstractmethod
    def nominal_units(self) -> int:
        """What papers count a rate against: every sample, or a JPEG's non-zero AC coefficients."""

    @abstractmethod
    def wet(self) -> np.ndarray:
        """The positions whose numbers must not change."""

    def unchangeable(self) -> np.ndarray:
        """Those of the wet positions that even a method with no regard for stealth must leave."""
        return self.wet()

    @abstractmethod
    def write(self, numbers: np.ndarray) -> bytes:
        """The file that has these numbers."""

    @abstractmethod
    def decoded(self, numbers: np.ndarray) -> list[list[Plane]]:
        """The channels of the image that has these numbers, in groups that are alike: a JPEG's luma stands apart."""

    def first_plane(self, numbers: np.ndarray) -> Plane:
        return self.decoded(numbers)[0][0]

    def grids(self, flat: np.ndarray) -> list[np.ndarray]:
        """Views [rows, columns, ...] of an array that is laid out as `numbers`, if the carrier has lattices."""
        return []

    def cost_arguments(self) -> list[tuple[Any, ...]]:
        """For each grid, what a cost function is called with."""
        return [(grid,) for grid in self.grids(self.numbers)]

    def lattice(self, flat: np.ndarray, index: int) -> list[np.ndarray]:
        """Views of one of the four interleaved lattices of each grid."""
        row, column = LATTICES[index]
        return [grid[row::2, column::2] for grid in self.grids(flat)]

    def raster(self) -> np.ndarray:
        """Whether the raster method may fill each number."""
        return np.zeros(len(self.numbers), bool)

    def costs(self, up: np.ndarray, down: np.ndarray | None = None) -> Costs:
        """Cost maps, with the wet positions forbidden in place."""
        flat = up.reshape(-1)
        costs = Costs(flat, flat if down is None else down.reshape(-1))
        wet = self.wet()
        costs.up[wet] = costs.down[wet] = np.inf
        return costs


class BlockCarrier(Carrier):
    """A carrier whose numbers are the DCT coefficients of 8×8 blocks, among which `ppo` chooses."""

    @abstractmethod
    def block_channels(self) -> list[tuple[np.ndarray, Spectra]]:
        """Each channel's blocks [rows, columns, 8, 8], and the way to their coefficients."""

    @abstractmethod
    def opponent_colours(self, channels: Sequence[np.ndarray]) -> tuple[np.ndarray, Sequence[np.ndarray]]:
        """A map for each channel -> maps of brightness and of colour differences."""

    @abstractmethod
    def block_capacities(self) -> np.ndarray:
        """How many of each block's numbers count toward the payload."""

    @abstractmethod
    def block_costs(self, chosen: np.ndarray) -> Costs:
        """In the chosen blocks a change costs about its squared error. Every other block is wet."""


def split_like(flat: np.ndarray, views: list[np.ndarray]) -> list[np.ndarray]:
    """Views of `flat` in the shapes of `views`, end to end."""
    pieces = np.split(flat, np.cumsum([view.size for view in views])[:-1])
    return [piece.reshape(view.shape) for piece, view in zip(pieces, views, strict=True)]
