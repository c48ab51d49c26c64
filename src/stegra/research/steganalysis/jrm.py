"""Co-occurrences of quantised coefficients, after Kodovský and Fridrich, "Steganalysis of JPEG images using rich
models", SPIE Media Watermarking, Security, and Forensics, 2012. It has no calibrated half.
"""

from collections.abc import Iterator

import numpy as np

from stegra.imaging import dct
from stegra.imaging.planes import Plane
from stegra.research.steganalysis.features import ByChannel
from stegra.research.steganalysis.rich_model import RichModel
from stegra.support.compiling import kernel

# Steps (down, across) in the plane of coefficients, where 8 leads to the same mode of the next block.
_NEIGHBOURS = np.array([(0, 1), (1, 0), (1, 1), (1, -1), (0, 2), (2, 0), (0, 8), (8, 0), (8, 8), (8, -8), (0, 16)])
_DIFFERENCES = ((0, 1), (1, 0), (1, 1), (0, 8), (8, 0))
_MARGIN = 16
_MAGNITUDES, _SIGNED = 3, 2  # where the values are cut for each mode
_INTEGRAL = 5  # and where they are cut for all modes together


def jrm(plane: Plane) -> Iterator[np.ndarray]:
    """Of magnitudes and their differences for each mode, and of signed values for each mode and for all."""
    blocks = np.rint(dct.forward(dct.to_blocks(plane.values))) if plane.coefficients is None else plane.coefficients
    signed = np.pad(dct.to_plane(blocks.astype(np.int16)), _MARGIN, "wrap")
    magnitudes = np.abs(signed)
    yield _cooccurrences(magnitudes, 0, _MAGNITUDES, _NEIGHBOURS).ravel()
    for down, across in _DIFFERENCES:
        differences = magnitudes - np.roll(magnitudes, (-down, -across), (0, 1))
        yield _cooccurrences(differences, -_SIGNED, _SIGNED, _NEIGHBOURS[[0, 1, 6, 7]]).ravel()
    yield _cooccurrences(signed, -_SIGNED, _SIGNED, _NEIGHBOURS[[0, 1, 6, 7]]).ravel()
    for values in (signed, magnitudes):
        yield _cooccurrences(values, -_INTEGRAL, _INTEGRAL, _NEIGHBOURS[[0, 1, 6, 7]]).sum(axis=1).ravel()


def _cooccurrences(values: np.ndarray, low: int, high: int, neighbours: np.ndarray) -> np.ndarray:
    """[neighbours, modes, levels²]"""
    levels = high - low + 1
    counts = np.zeros((len(neighbours), 64, levels**2), np.int32)
    _count((np.clip(values, low, high) - low).astype(np.uint8), levels, neighbours, counts)
    return counts


@kernel
def _count(digits: np.ndarray, levels: int, neighbours: np.ndarray, counts: np.ndarray) -> None:
    bins = np.empty(digits.shape[1] - 2 * _MARGIN, np.uint16)
    for y in range(_MARGIN, len(digits) - _MARGIN):
        for n, (down, across) in enumerate(neighbours):
            own, other = digits[y, _MARGIN:], digits[y + down, _MARGIN + across :]
            for x in range(len(bins)):
                bins[x] = ((8 * (y & 7) + (x & 7)) * levels + own[x]) * levels + other[x]
            flat = counts[n].ravel()
            for x in range(len(bins)):
                flat[bins[x]] += 1


JRM = RichModel("jrm", "co-occurrences of coefficients (JRM)", ByChannel(jrm))
