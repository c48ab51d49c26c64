"""Find the tiled marks in a picture. Anyone can: it needs no key."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stegra.schemes.robust.planes import fitted, resized, size_of
from stegra.schemes.robust.tiled import placement, tile
from stegra.schemes.robust.tiled.panels import Box, panels
from stegra.schemes.robust.tiled.periods import Autocorrelation
from stegra.schemes.robust.tiled.whitening import whitened

GLANCE = 720
"""The long side at which a photo, or a large part of one, has a period of a little over a hundred pixels."""
CLOSE = 1440
"""The same for a photo that is a small part of the picture."""

_WHOLE: Box = (slice(None), slice(None))
_SMALLEST_SIDE = 96
_BEYOND_CHANCE = 6.7  # standard deviations: the best of half a million shifts and turns is about 4.7


@dataclass(frozen=True)
class Mark:
    box: Box
    """The part of the picture in which it was found."""
    placement: np.ndarray
    """Within that part."""


def at_a_glance(luma: np.ndarray) -> Iterator[Mark]:
    """In a picture that is mostly the marked photo."""
    return _marks_in(luma, _WHOLE, GLANCE)


def on_a_closer_look(luma: np.ndarray) -> Iterator[Mark]:
    """In each panel of a screenshot, and then anywhere. One mark may come several times."""
    for box in panels(luma):
        yield from _marks_in(luma, box, GLANCE)
    if max(luma.shape) > 1.2 * GLANCE:
        yield from _marks_in(luma, _WHOLE, CLOSE)


def marks(luma: np.ndarray) -> Iterator[Mark]:
    yield from at_a_glance(luma)
    yield from on_a_closer_look(luma)


def _marks_in(luma: np.ndarray, box: Box, long_side: int) -> Iterator[Mark]:
    size = size_of(luma[box])
    smaller = fitted(size, long_side)
    if min(smaller) < _SMALLEST_SIDE:
        return
    residual = whitened(resized(luma[box], smaller))
    for basis in Autocorrelation(residual).bases():
        found, fit = placement.locked(residual, placement.affine(basis / tile.SIDE))
        if fit > _BEYOND_CHANCE:
            yield Mark(box, placement.stretch(smaller, size) @ found)
