"""Co-occurrences of quantised residuals, after Fridrich and Kodovský, "Rich models for steganalysis of digital images",
IEEE Trans. Inf. Forensics Secur., 2012. A subset of that paper's residuals.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from stegra.imaging.planes import KB, KV, Plane
from stegra.imaging.source import ImageSource
from stegra.research.sample import Sample
from stegra.research.steganalysis.features import ByChannel, symmetry_classes
from stegra.research.steganalysis.rich_model import RichModel
from stegra.support.compiling import kernel

_STRIP = 64  # rows at a time, so that their residuals stay in the cache
_COPIES = 4  # of a histogram, counted in turn: in a smooth area, one counter would hold up every addition


class Order(NamedTuple):
    """The residuals of one order. Those in one list are counted together."""

    linear: list[list[np.ndarray]]
    pooled: list[list[np.ndarray]]
    """Their minimum and maximum are counted."""
    centre: int
    """The weight of the central pixel."""
    steps: tuple[float, ...]
    """Of quantisation, in units of that weight."""


def srm_features(image: ImageSource | Sample) -> np.ndarray:
    """17,420 square-rooted frequencies, pooled over the channels. A JPEG's chroma has 17,420 more."""
    return ByChannel(srm).whole(Sample.of(image))


def srm(plane: Plane) -> Iterator[np.ndarray]:
    """Every residual is taken along the rows of the image and of its transpose, and the two counted together."""
    return map(np.add, cooccurrences(plane.values), cooccurrences(plane.values.T))


def cooccurrences(x: np.ndarray) -> Iterator[np.ndarray]:
    """Along the rows."""
    x = np.ascontiguousarray(x)
    counts: defaultdict[int, np.ndarray] = defaultdict(lambda: np.zeros(_COPIES * 625, np.int32))
    is_signed = {}
    work = np.empty((2, x.shape[1] - 4), np.uint16)
    for top in range(0, len(x) - 4, _STRIP):
        for index, (alike, step, signed) in enumerate(_counted(x[top : top + _STRIP + 4])):
            is_signed[index] = signed
            for residual in alike:
                _count_quads(residual, np.float32(1.0001 / step), counts[index], work)  # halves round outward
    for index, signed in is_signed.items():
        yield np.bincount(_classes(signed), counts[index].reshape(-1, _COPIES).sum(axis=1))


def _counted(x: np.ndarray) -> Iterator[tuple[list[np.ndarray], float, bool]]:
    """For each histogram: its residuals, their step, and whether they are linear, so that their sign says nothing."""
    for linear, pooled, centre, steps in residuals(x):
        extremes = [[reduce(np.minimum, several), -reduce(np.maximum, several)] for several in pooled]
        for step, (signed, sets) in product(steps, ((True, linear), (False, extremes))):
            for alike in sets:
                yield alike, centre * step, signed


def residuals(x: np.ndarray) -> Iterator[Order]:
    height, width = x.shape

    def at(y: int, across: int) -> np.ndarray:
        return x[2 + y : height - 2 + y, 2 + across : width - 2 + across]

    def filtered(taps: np.ndarray) -> np.ndarray:
        half = len(taps) // 2
        terms = (np.float32(tap) * at(y - half, across - half) for (y, across), tap in np.ndenumerate(taps) if tap)
        return reduce(np.add, terms)

    ways = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1))
    first = [at(*way) - at(0, 0) for way in ways]
    second = [first[i] + first[i + 1] for i in (0, 2, 4, 6)]
    third = [first[i ^ 1] + 3 * first[i] - (at(2 * y, 2 * across) - at(0, 0)) for i, (y, across) in enumerate(ways)]
    yield Order([first[:1], first[2:3]], [first[:2], first[2:4], first[:4], first], 1, (1, 2))
    yield Order([second[:1], second[1:2]], [second[:2], second], 2, (1, 2))
    yield Order([third[:1], third[2:3]], [third[:2], third[2:4], third[:4], third], 3, (1, 2))
    for taps, centre in ((KB, 4), (KV, 12)):
        half = taps * (np.arange(len(taps)) <= len(taps) // 2)[:, None]
        edges = [filtered(np.rot90(half, turns)) for turns in range(4)]
        yield Order([[filtered(taps)], edges[:1], edges[1:2]], [edges[::2], edges[1::2], edges], centre, (0.5, 1, 2))


@kernel
def _count_quads(residual: np.ndarray, scale: np.float32, counts: np.ndarray, work: np.ndarray) -> None:
    """Four neighbours along a row, each rounded and cut to −2 … 2, as one number in base 5."""
    digits, quads = work[0], work[1]
    for y in range(len(residual)):
        for x in range(len(digits)):
            digits[x] = np.int32(min(max(residual[y, x] * scale + np.float32(2.5), np.float32(0)), np.float32(4)))
        for x in range(len(digits) - 3):
            quad = 125 * digits[x] + 25 * digits[x + 1] + 5 * digits[x + 2] + digits[x + 3]
            quads[x] = _COPIES * quad + (x & _COPIES - 1)
        for x in range(len(digits) - 3):
            counts[quads[x]] += 1


@cache
def _classes(signed: bool) -> np.ndarray:
    """Merges the 625 quads that differ only by direction or, if `signed`, by sign."""
    quads = np.array(list(product(range(5), repeat=4)))
    alike = [quads, quads[:, ::-1], *([4 - quads, 4 - quads[:, ::-1]] if signed else [])]
    return symmetry_classes(alike, 5)


SRM = RichModel("srm", "SRM residual co-occurrences", ByChannel(srm))
