"""How far two pictures lie apart, as a viewer shows them."""

import numpy as np

from stegra.errors import InputError
from stegra.imaging import metrics
from stegra.imaging.picture import Picture

_BLACK, _WHITE = 0, 255


def alike(a: Picture, b: Picture) -> tuple[np.ndarray, np.ndarray]:
    """Both in one colour space and of one shape [height, width, 1 or 3], on 0–255.

    Transparent pictures are laid on white or on black, whichever shows more of their difference.
    """
    if a.size != b.size:
        sizes = " and ".join("{} × {}".format(*picture.size) for picture in (a, b))
        raise InputError(f"the images differ in size: {sizes}", "compare a stego image with its own cover")
    if a.profile != b.profile:
        a, b = a.in_srgb(), b.in_srgb()
    if a.is_opaque and b.is_opaque:
        return _over(a, b, _WHITE)
    return max((_over(a, b, background) for background in (_WHITE, _BLACK)), key=lambda pair: metrics.errors(*pair).mse)


def errors(a: Picture, b: Picture) -> metrics.Errors:
    return metrics.errors(*alike(a, b))


def _over(a: Picture, b: Picture, background: int) -> tuple[np.ndarray, np.ndarray]:
    first, second = np.broadcast_arrays(a.over(background), b.over(background))
    return first, second
