"""What the families of rich features share. Each family is a list of histograms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from numpy.typing import ArrayLike

from stegra.errors import ImageError
from stegra.imaging.planes import Plane
from stegra.research.sample import Sample

SMALLEST_SIDE = 16

_TILE = 1024  # pixels a side, or about so many
_OVERLAP = 7  # so that every 8×8 window lies in one tile

Family = Callable[[Plane], Iterator[np.ndarray]]


@dataclass(frozen=True)
class ByChannel:
    """A family's square-rooted frequencies in every channel. Channels that are alike are pooled."""

    family: Family
    channels: Callable[[Sample], list[list[Plane]]] = Sample.planes

    def __call__(self, sample: Sample) -> np.ndarray:
        """[tiles, features]. Each tile of a large photo is an example to learn from."""
        groups = self.channels(sample)
        check_size(groups[0][0])
        down, across = (max(round(side / _TILE), 1) for side in groups[0][0].shape)
        large_enough = [[plane for plane in group if min(plane.shape) >= SMALLEST_SIDE] for group in groups]
        pooled = [
            np.mean([[histograms(self.family, tile) for tile in _tiles(plane, down, across)] for plane in group], 0)
            for group in large_enough
            if group
        ]
        return np.sqrt(np.hstack(pooled))

    def whole(self, sample: Sample) -> np.ndarray:
        """[features]"""
        return np.sqrt(np.square(self(sample)).mean(axis=0))


def histograms(family: Family, plane: Plane) -> np.ndarray:
    """All of a family's histograms, end to end, as counts for each pixel."""
    return (np.concatenate(list(family(plane))) / plane.values.size).astype(np.float32)


def check_size(first: Plane) -> None:
    if min(first.shape) < 2 * SMALLEST_SIDE:
        raise ImageError("the image is too small for the detectors")


def symmetry_classes(alike: ArrayLike, levels: int) -> np.ndarray:
    """The class of each tuple of digits, given what each symmetry makes of it: [symmetries, tuples, digits]."""
    numbers = np.asarray(alike) @ levels ** np.arange(np.shape(alike)[-1])[::-1]
    return np.unique(numbers.min(axis=0), return_inverse=True)[1]


def phases(length: int) -> np.ndarray:
    """Each position's place on the JPEG grid, mirrored places together: 0 … 4."""
    return np.minimum(np.arange(length) % 8, 8 - np.arange(length) % 8).astype(np.uint8)


def _tiles(plane: Plane, down: int, across: int) -> Iterator[Plane]:
    rows, columns = (
        pairwise(8 * np.linspace(0, -(-side // 8), count + 1).astype(int))
        for side, count in zip(plane.shape, (down, across), strict=True)
    )
    for (top, bottom), (left, right) in product(rows, columns):
        yield plane.cropped(top, left, bottom + _OVERLAP, right + _OVERLAP)
