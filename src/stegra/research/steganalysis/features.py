"""What the families of rich features share. Each family is a list of histograms."""

from collections.abc import Callable, Iterator

import numpy as np

from stegra.errors import ImageError
from stegra.imaging.planes import Plane
from stegra.research.sample import Sample

_STRIP = 512  # rows at a time, so that a large image needs little memory
SMALLEST_SIDE = 16

Family = Callable[[Plane], Iterator[np.ndarray]]


def histograms(family: Family, plane: Plane) -> np.ndarray:
    """All of a family's histograms, end to end, as counts for each pixel."""
    tops = range(0, max(len(plane.values) - SMALLEST_SIDE, 1), _STRIP)
    strips = [Plane(plane.values[top : top + _STRIP + 7], plane.step) for top in tops]
    counts = np.sum([np.concatenate(list(family(strip))) for strip in strips], axis=0)
    return (counts / plane.values.size).astype(np.float32)


def describe(family: Family, sample: Sample) -> np.ndarray:
    """The feature vector of an image. Channels that are alike are pooled."""
    groups = sample.planes()
    check_size(groups[0][0])
    large_enough = [[plane for plane in group if min(plane.values.shape) >= SMALLEST_SIDE] for group in groups]
    pooled = [np.mean([histograms(family, plane) for plane in group], axis=0) for group in large_enough if group]
    return np.sqrt(np.concatenate(pooled))


def check_size(first: Plane) -> None:
    if min(first.values.shape) < 2 * SMALLEST_SIDE:
        raise ImageError("the image is too small for the detectors")


def phases(length: int) -> np.ndarray:
    """Each position's place on the JPEG grid, mirrored places together: 0 … 4."""
    return np.minimum(np.arange(length) % 8, 8 - np.arange(length) % 8).astype(np.uint8)
