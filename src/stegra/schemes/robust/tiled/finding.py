"""Find the tiled marks in a picture. Anyone can: it needs no key."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stegra.schemes.robust.planes import fitted, resized, size_of
from stegra.schemes.robust.tiled import outline, placement, tile
from stegra.schemes.robust.tiled.panels import panels
from stegra.schemes.robust.tiled.periods import Autocorrelation
from stegra.schemes.robust.tiled.whitening import whitened

GLANCE = 720
"""The long side at which a photo, or a large part of one, has a period of a little over a hundred pixels."""
CLOSE = 1440
"""The same for a photo that is a small part of the picture."""

_SMALLEST_SIDE = 96
_BEYOND_CHANCE = 6.7  # standard deviations: the best of half a million shifts and turns is about 4.7


@dataclass(frozen=True)
class Mark:
    picture: np.ndarray
    """The luma in which it was found: the whole image, a panel of it, or a screen in it that has been straightened."""
    placement: np.ndarray
    """Within that picture."""
    origin: np.ndarray
    """The homography from that picture to the image."""


def at_a_glance(luma: np.ndarray) -> Iterator[Mark]:
    """In an image that is mostly the marked photo."""
    return _marks_in(luma, np.eye(3))


def on_a_closer_look(luma: np.ndarray) -> Iterator[Mark]:
    """In each panel of a screenshot, anywhere at a smaller scale, and in perspective. A mark may come twice."""
    if min(luma.shape) < _SMALLEST_SIDE:
        return
    for rows, columns in panels(luma):
        yield from _marks_in(luma[rows, columns], placement.affine(np.eye(2), (columns.start, rows.start)))
    smaller = resized(luma, fitted(size_of(luma), CLOSE))
    onto_luma = placement.stretch(size_of(smaller), size_of(luma))
    if max(smaller.shape) > 1.2 * GLANCE:
        yield from _marks_in(smaller, onto_luma, CLOSE)
    if found := outline.straightening(smaller):
        homography, size = found
        yield from _marks_in(placement.warped(smaller, homography, size), onto_luma @ homography)


def marks(luma: np.ndarray) -> Iterator[Mark]:
    yield from at_a_glance(luma)
    yield from on_a_closer_look(luma)


def _marks_in(picture: np.ndarray, origin: np.ndarray, long_side: int = GLANCE) -> Iterator[Mark]:
    size = size_of(picture)
    smaller = fitted(size, long_side)
    if min(smaller) < _SMALLEST_SIDE:
        return
    residual = whitened(resized(picture, smaller))
    for basis in Autocorrelation(residual).bases():
        found, fit = placement.locked(residual, placement.affine(basis / tile.SIDE))
        if fit > _BEYOND_CHANCE:
            yield Mark(picture, placement.stretch(smaller, size) @ found, origin)
