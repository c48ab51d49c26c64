"""A colour rich model, after Goljan, Fridrich and Cogranne, "Rich model for steganalysis of color images", WIFS 2014.

The channels' noise is nearly the same, so changes that differ between them stand out.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np

from stegra.imaging.planes import Plane
from stegra.research.sample import Sample
from stegra.research.steganalysis import srm
from stegra.research.steganalysis.features import ByChannel, symmetry_classes
from stegra.research.steganalysis.rich_model import RichModel

_LEVELS = 7


def colour(plane: Plane) -> Iterator[np.ndarray]:
    """Of RGB values [height, width, 3]: each residual's three channels at a pixel, and SRM of R − 2G + B."""
    channels = np.ascontiguousarray(plane.values.transpose(2, 0, 1))
    for orders in zip(*map(srm.residuals, channels), strict=True):
        centre = orders[0].centre
        for alike in zip(*(order.linear for order in orders), strict=True):
            for step in (0.5, 1):
                red, green, blue = (_digits(residual, centre * step) for (residual,) in alike)
                counts = np.bincount(((red * _LEVELS + green) * _LEVELS + blue).ravel(), minlength=_LEVELS**3)
                yield np.bincount(_classes(), counts)
    yield from srm.cooccurrences(channels[0] - 2 * channels[1] + channels[2])


def _digits(residual: np.ndarray, step: float) -> np.ndarray:
    return np.clip(residual * np.float32(1.0001 / step) + _LEVELS / 2, 0, _LEVELS - 1).astype(np.uint16)


@cache
def _classes() -> np.ndarray:
    """Merges the triples that differ only by sign, or by red and blue changing places."""
    triples = np.array(list(product(range(_LEVELS), repeat=3)))
    alike = [triples, triples[:, ::-1], _LEVELS - 1 - triples, _LEVELS - 1 - triples[:, ::-1]]
    return symmetry_classes(alike, _LEVELS)


def _rgb(sample: Sample) -> list[list[Plane]]:
    """Grey counts as three equal channels, and of CMYK the first three count."""
    pixels = sample.pixels[..., :3].astype(np.float32)
    return [[Plane(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))]]


COLOUR = RichModel("colour", "co-occurrences of residuals across the colour channels", ByChannel(colour, _rgb))
