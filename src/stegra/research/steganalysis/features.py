"""Rich features for steganalysis. Each family is a list of histograms.

srm:  co-occurrences of quantised residuals, after Fridrich and Kodovský, "Rich models for steganalysis of digital
      images", IEEE Trans. Inf. Forensics Secur., 2012. A subset of that paper's residuals.
dctr: Holub and Fridrich, "Low-complexity features for JPEG steganalysis using undecimated DCT", the same journal, 2015.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stegra.imaging import dct
from stegra.imaging.cover import ImageFile
from stegra.imaging.formats.jpeg import Jpeg
from stegra.support.compiling import kernel

KV = np.array([[-1, 2, -2, 2, -1], [2, -6, 8, -6, 2], [-2, 8, -12, 8, -2], [2, -6, 8, -6, 2], [-1, 2, -2, 2, -1]])
_KB = np.array([[-1, 2, -1], [2, -4, 2], [-1, 2, -1]])
_STRIP = 512  # rows at a time, so that a large image needs little memory
SMALLEST_SIDE = 16


@dataclass(frozen=True)
class Plane:
    """One channel, unrounded if it is a JPEG's."""

    values: np.ndarray
    step: float
    """The scale of an embedding change: 1 for pixels, and for a JPEG the step that DCTR ties to its quality."""


def planes(file: ImageFile) -> list[Plane]:
    if not isinstance(file, Jpeg):
        return [Plane(values.astype(np.float32), 1) for values in file.colour.transpose(2, 0, 1)]
    return [
        jpeg_plane(blocks, c.steps) for blocks, c in zip(file.planes(file.coefficients), file.components, strict=True)
    ]


def jpeg_plane(coefficients: np.ndarray, steps: np.ndarray) -> Plane:
    # At quality 50 the standard table's mean is 57.6, and DCTR's step is 8.
    return Plane(
        dct.to_plane(dct.inverse(coefficients * steps.astype(np.float32))), max(8 * float(steps.mean()) / 57.6, 0.2)
    )


Family = Callable[[Plane], Iterator[np.ndarray]]


def histograms(family: Family, plane: Plane) -> np.ndarray:
    """All of a family's histograms, end to end, as counts for each pixel."""
    tops = range(0, max(len(plane.values) - SMALLEST_SIDE, 1), _STRIP)
    strips = [Plane(plane.values[top : top + _STRIP + 7], plane.step) for top in tops]
    counts = np.sum([np.concatenate(list(family(strip))) for strip in strips], axis=0)
    return (counts / plane.values.size).astype(np.float32)


def describe(family: Family, file: ImageFile) -> np.ndarray:
    """The feature vector of a file. Channels are pooled, but a JPEG's chroma stands apart from its luma."""
    each = [histograms(family, plane) for plane in planes(file) if min(plane.values.shape) >= SMALLEST_SIDE]
    groups = [each[:1], each[1:]] if isinstance(file, Jpeg) else [each]
    return np.sqrt(np.concatenate([np.mean(group, axis=0) for group in groups if group]))


def phases(length: int) -> np.ndarray:
    """Each position's place on the JPEG grid, mirrored places together: 0 … 4."""
    return np.minimum(np.arange(length) % 8, 8 - np.arange(length) % 8).astype(np.uint8)


def dctr(plane: Plane) -> Iterator[np.ndarray]:
    basis = dct.BASIS.astype(np.float32)
    across = np.tensordot(basis / np.float32(plane.step), sliding_window_view(plane.values, 8, axis=1), (1, 2))
    down, along = 25 * phases(len(plane.values) - 7), 5 * phases(across.shape[2])
    for columns in across:
        counts = np.zeros((8, 125), np.int32)
        _count_magnitudes(
            basis @ sliding_window_view(columns, 8, axis=0).swapaxes(1, 2), down, along, counts, along.copy()
        )
        yield counts.ravel()


@kernel
def _count_magnitudes(
    responses: np.ndarray, down: np.ndarray, along: np.ndarray, counts: np.ndarray, bins: np.ndarray
) -> None:
    """Responses [height, filters, width], rounded and cut to 0 … 4, by filter and phase."""
    for y in range(len(responses)):
        for f in range(responses.shape[1]):
            for x in range(len(bins)):
                bins[x] = down[y] + along[x] + np.uint8(min(abs(responses[y, f, x]) + np.float32(0.5), np.float32(4)))
            for x in range(len(bins)):
                counts[f, bins[x]] += 1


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
    for taps, centre in ((_KB, 4), (KV, 12)):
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


FAMILIES: dict[str, Family] = {"srm": srm, "dctr": dctr}
