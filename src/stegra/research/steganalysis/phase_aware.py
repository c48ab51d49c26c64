"""Histograms of an image's responses to 8×8 filters, one for each place on the JPEG grid. DCTR and GFR are such."""

from dataclasses import dataclass

import numpy as np

from stegra.research.steganalysis.features import phases
from stegra.support.compiling import kernel

LEVELS = 5

_WIDTH = 256  # positions along a row at a time, so that their folded windows stay in the cache
_BITS = 6  # a level's count takes this many bits of one word, so that counting needs no scattered writes
_EVEN_LEVELS = sum((2**_BITS - 1) << (_BITS * level) for level in range(0, LEVELS, 2))
_ROWS = (2**_BITS - 1) // 2  # what those bits can hold, as a row adds a filter and its mirror image


@dataclass(frozen=True)
class Filters:
    """Filters that a half turn leaves as they are, or negates. Each is counted together with its mirror image.

    Such a filter is the sum of two parts, each even or odd in both directions, and its mirror image is their
    difference. A part is known from its first quarter, so the two responses take a quarter of the multiplications.
    """

    is_odd: np.ndarray
    """[filters]: whether a half turn negates it."""
    parts: np.ndarray
    """float32 [filters, 2, 16]"""

    @classmethod
    def of(cls, taps: np.ndarray) -> "Filters":
        """[filters, 8, 8]"""
        mirrored = taps[..., ::-1]
        parts = np.stack([taps + mirrored, taps - mirrored], axis=1)[..., :4, :4] / 2
        is_odd = np.sum(taps * taps[:, ::-1, ::-1], axis=(1, 2)) < 0
        return cls(is_odd.astype(np.intp), parts.reshape(-1, 2, 16).astype(np.float32))

    def histograms(self, values: np.ndarray, step: float) -> np.ndarray:
        """Of the responses' magnitudes in units of `step`, rounded and cut to 0 … 4: [filters, 5, 5, LEVELS]."""
        counts = np.zeros((len(self.parts), 8, 8, LEVELS), np.int64)
        parts = self.parts / np.float32(step)
        for left in range(0, values.shape[1] - 7, _WIDTH):
            _count(np.ascontiguousarray(values[:, left : left + _WIDTH + 7]), self.is_odd, parts, counts)
        merge = np.eye(5)[phases(8)]
        return np.einsum("fyxl,yv,xu->fvul", counts, merge, merge, optimize=True) / 2


@kernel
def _count(values: np.ndarray, is_odd: np.ndarray, parts: np.ndarray, counts: np.ndarray) -> None:
    height, width = len(values) - 7, values.shape[1] - 7
    folded = np.zeros((2, 32 * _WIDTH), np.float32)
    words = np.zeros((len(parts), _WIDTH), np.uint32)
    for top in range(0, height, 8 * _ROWS):
        for phase in range(8):
            for y in range(top + phase, min(top + 8 * _ROWS, height), 8):
                _fold(values[y : y + 8], width, folded)
                for f in range(len(parts)):
                    _add_levels(folded[is_odd[f]], parts[f], words[f])
            words[:, width:] = 0
            for f in range(len(parts)):
                _unpack(words[f], counts[f, phase])
            words[:] = 0


@kernel
def _unpack(words: np.ndarray, counts: np.ndarray) -> None:
    """Every other level is masked out, which leaves the rest room to be added up as they lie."""
    for place in range(8):
        even = odd = 0
        for x in range(place, _WIDTH, 8):
            even += words[x] & _EVEN_LEVELS
            odd += words[x] >> _BITS & _EVEN_LEVELS
        for level in range(LEVELS):
            counts[place, level] += (odd if level & 1 else even) >> (2 * _BITS * (level // 2)) & (4**_BITS - 1)


@kernel
def _fold(rows: np.ndarray, width: int, folded: np.ndarray) -> None:
    """Each window's four quarters, added with the signs of each of the four kinds of part."""
    for k in range(16):
        i, j = k // 4, k % 4
        upper_left, upper_right = rows[i, j:], rows[i, 7 - j :]
        lower_left, lower_right = rows[7 - i, j:], rows[7 - i, 7 - j :]
        for is_odd in range(2):
            sign = np.float32(1 - 2 * is_odd)
            even_across, odd_across = folded[is_odd, k * _WIDTH :], folded[is_odd, (16 + k) * _WIDTH :]
            for x in range(width):
                even_across[x] = upper_left[x] + upper_right[x] + sign * (lower_left[x] + lower_right[x])
            for x in range(width):
                odd_across[x] = upper_left[x] - upper_right[x] - sign * (lower_left[x] - lower_right[x])


@kernel
def _add_levels(folded: np.ndarray, parts: np.ndarray, words: np.ndarray) -> None:
    half, last = np.float32(0.5), np.float32(LEVELS - 1)
    for x in range(_WIDTH):
        even = odd = np.float32(0)
        for k in range(16):
            even += parts[0, k] * folded[k * _WIDTH + x]
            odd += parts[1, k] * folded[(16 + k) * _WIDTH + x]
        level, mirrored_level = np.int32(min(abs(even + odd) + half, last)), np.int32(min(abs(even - odd) + half, last))
        words[x] += np.uint32(1 << (_BITS * level & 31)) + np.uint32(1 << (_BITS * mirrored_level & 31))
