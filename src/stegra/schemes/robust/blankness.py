"""Covers in which any robust message would show."""

import numpy as np

from stegra.errors import CapacityError
from stegra.imaging.cover import Cover
from stegra.imaging.formats.bitmap import Bitmap
from stegra.schemes.robust import planes

REFUSAL = "a robust message would show in this image, which is mostly white, black, clear or one flat colour"

_MOST_BLANK = 0.7
_BLACK, _WHITE = 3, 252
_PAINTED = 0.25  # no photo has this share of its pixels at one level
_PREVIEW = 900  # pixels: print is still black on white


def is_too_blank(cover: Cover) -> bool:
    """Whether nearly all is clear, black, white or one flat colour, as in a page of text or a drawing.

    A faint change does not survive there, and a strong one is a smudge. It depends on the cover alone.
    """
    luma = planes.luma_of(cover.file if isinstance(cover.file, Bitmap) else cover.file.data, (_PREVIEW, 0))
    if isinstance(cover.file, Bitmap) and cover.file.has_alpha:
        luma = luma * (cover.file.alpha > 0)
    shares = np.bincount(luma[::2, ::2].ravel(), minlength=256) / luma[::2, ::2].size
    between = shares[_BLACK + 1 : _WHITE]
    return bool(1 - between[between < _PAINTED].sum() > _MOST_BLANK)


def check(cover: Cover) -> None:
    if is_too_blank(cover):
        raise CapacityError(REFUSAL, "choose a photo, or go without --robust and send the result as a file")
