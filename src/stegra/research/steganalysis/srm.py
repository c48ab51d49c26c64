"""Co-occurrences of quantised residuals, after Fridrich and Kodovský, "Rich models for steganalysis of digital images",
IEEE Trans. Inf. Forensics Secur., 2012. A subset of that paper's residuals.
"""

from collections.abc import Iterator
from functools import cache, reduce
from itertools import product

import numpy as np

from stegra.imaging.planes import KB, KV, Plane
from stegra.imaging.source import ImageSource
from stegra.research.sample import Sample
from stegra.research.steganalysis import features
from stegra.research.steganalysis.feature_detector import FeatureDetector
from stegra.support.compiling import kernel


def srm_features(image: ImageSource | Sample) -> np.ndarray:
    """17,420 square-rooted frequencies, pooled over the channels. A JPEG's chroma has 17,420 more."""
    return features.describe(srm, Sample.of(image))


def srm(plane: Plane) -> Iterator[np.ndarray]:
    """Every residual is taken along the rows of the image and of its transpose, and the two counted together."""
    upright, turned = (_cooccurrences(np.ascontiguousarray(values)) for values in (plane.values, plane.values.T))
    return map(np.add, upright, turned)


def _cooccurrences(x: np.ndarray) -> Iterator[np.ndarray]:
    work = np.empty((2, x.shape[1] - 4), np.uint16)
    for linear, pooled, centre, steps in _residuals(x):
        extremes = [[reduce(np.minimum, residuals), -reduce(np.maximum, residuals)] for residuals in pooled]
        for step, (signed, sets) in product(steps, ((True, linear), (False, extremes))):
            for residuals in sets:
                counts = np.zeros(625, np.int32)
                for residual in residuals:
                    _count_quads(residual, np.float32(1.0001 / (centre * step)), counts, work)  # halves round outward
                yield np.bincount(_classes(signed), counts)


Residuals = list[list[np.ndarray]]


def _residuals(x: np.ndarray) -> Iterator[tuple[Residuals, Residuals, int, tuple[float, ...]]]:
    """For each order: the sets that are counted as they are, those whose minimum and maximum are, the weight of the
    central pixel, and the quantisation steps in units of that weight."""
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
    yield [first[:1], first[2:3]], [first[:2], first[2:4], first[:4], first], 1, (1, 2)
    yield [second[:1], second[1:2]], [second[:2], second], 2, (1, 2)
    yield [third[:1], third[2:3]], [third[:2], third[2:4], third[:4], third], 3, (1, 2)
    for taps, centre in ((KB, 4), (KV, 12)):
        half = taps * (np.arange(len(taps)) <= len(taps) // 2)[:, None]
        edges = [filtered(np.rot90(half, turns)) for turns in range(4)]
        yield [[filtered(taps)], edges[:1], edges[1:2]], [edges[::2], edges[1::2], edges], centre, (0.5, 1, 2)


@kernel
def _count_quads(residual: np.ndarray, scale: np.float32, counts: np.ndarray, work: np.ndarray) -> None:
    """Four neighbours along a row, each rounded and cut to −2 … 2, as one number in base 5."""
    digits, quads = work[0], work[1]
    for y in range(len(residual)):
        for x in range(len(digits)):
            digits[x] = np.int32(min(max(residual[y, x] * scale + np.float32(2.5), np.float32(0)), np.float32(4)))
        for x in range(len(digits) - 3):
            quads[x] = 125 * digits[x] + 25 * digits[x + 1] + 5 * digits[x + 2] + digits[x + 3]
        for x in range(len(digits) - 3):
            counts[quads[x]] += 1


@cache
def _classes(signed: bool) -> np.ndarray:
    """Merges the 625 quads that differ only by direction or, if `signed`, by sign."""
    quads = np.array(list(product(range(5), repeat=4)))
    alike = [quads, quads[:, ::-1], *([4 - quads, 4 - quads[:, ::-1]] if signed else [])]
    return np.unique(np.min(np.array(alike) @ [125, 25, 5, 1], axis=0), return_inverse=True)[1]


SRM = FeatureDetector(srm_features, name="srm", about="SRM residual co-occurrences")
