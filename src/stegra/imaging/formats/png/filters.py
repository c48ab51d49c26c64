"""PNG's row filters and interlacing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy import uint64 as u  # an unsigned index needs no check for negatives

from stegra.imaging.formats.png.chunks import damaged
from stegra.support.compiling import inline, kernel
from stegra.support.threads import parallel_map

NONE, SUB, UP, AVERAGE, PAETH = range(5)

Rule = tuple[int, ...]
"""The filters that a writer tries on a row. It takes the first of those with the least sum of magnitudes."""

_ADAM7 = ((0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1))
_STRIP = 256  # rows


@dataclass(frozen=True)
class Layout:
    height: int
    width: int
    pixel: int
    """Bytes in a pixel."""
    is_interlaced: bool

    def size(self) -> int:
        return sum(rows * (1 + length) for _, rows, length in self._passes())

    def split(self, stream: np.ndarray) -> list[np.ndarray]:
        """The filtered bytes as each pass's rows [rows, 1 + bytes], whose first byte names the filter."""
        ends = np.cumsum([rows * (1 + length) for _, rows, length in self._passes()])
        parts = zip(np.split(stream, ends[:-1]), self._passes(), strict=True)
        return [part.reshape(rows, -1) for part, (_, rows, _) in parts]

    def unfiltered(self, passes: list[np.ndarray]) -> np.ndarray:
        """uint8 [height, width, bytes in a pixel]."""
        pixels = np.empty((self.height, self.width, self.pixel), np.uint8)
        for (where, rows, length), filtered in zip(self._passes(), passes, strict=True):
            if filtered[:, 0].max() > PAETH:
                raise damaged("a row has an unknown filter")
            framed = np.zeros((1 + rows, self.pixel + length), np.uint8)
            _unfilter(filtered, self.pixel, framed)
            pixels[where] = framed[1:, self.pixel :].reshape(rows, -1, self.pixel)
        return pixels

    def filtered(self, pixels: np.ndarray, filters: np.ndarray) -> list[np.ndarray]:
        """Every row of every pass, given each one's filter."""
        rows: list[np.ndarray] = []
        for framed in self._framed_strips(pixels):
            filtered = np.empty((len(framed) - 1, 1 + framed.shape[1] - self.pixel), np.uint8)
            filtered[:, 0] = filters[len(rows) : len(rows) + len(filtered)]
            _filter(framed, self.pixel, filtered)
            rows += list(filtered)
        return rows

    def magnitudes(self, pixels: np.ndarray) -> np.ndarray:
        """What each filter leaves of each row, as a sum of signed bytes' magnitudes: [rows of every pass, 5]."""

        def of_strip(framed: np.ndarray) -> np.ndarray:
            filtered = np.empty((len(framed) - 1, 1 + framed.shape[1] - self.pixel), np.uint8)
            sums = np.empty((len(filtered), 5), np.int64)
            for kind in range(5):
                filtered[:, 0] = kind
                _filter(framed, self.pixel, filtered)
                sums[:, kind] = np.abs(filtered[:, 1:].view(np.int8)).view(np.uint8).sum(axis=1, dtype=np.uint32)
            return sums

        return np.concatenate(parallel_map(of_strip, self._framed_strips(pixels)))

    def _passes(self) -> Iterator[tuple[tuple[slice, slice], int, int]]:
        """Each pass that has pixels: which they are, how many rows, and how many bytes in a row."""
        for top, left, down, across in _ADAM7 if self.is_interlaced else [(0, 0, 1, 1)]:
            rows, columns = len(range(top, self.height, down)), len(range(left, self.width, across))
            if rows and columns:
                yield np.s_[top::down, left::across], rows, columns * self.pixel

    def _framed_strips(self, pixels: np.ndarray) -> Iterator[np.ndarray]:
        """Some rows at a time, below the row before them and with a pixel of zeros to their left."""
        for where, rows, _ in self._passes():
            framed = np.pad(pixels[where].reshape(rows, -1), ((1, 0), (self.pixel, 0)))
            yield from (framed[top : top + _STRIP + 1] for top in range(0, rows, _STRIP))


def chosen(magnitudes: np.ndarray, rule: Sequence[int]) -> np.ndarray:
    """Each row's filter."""
    return np.take(rule, magnitudes[:, rule].argmin(axis=1))


@inline
def _predict(kind: int, left: np.uint8, above: np.uint8, corner: np.uint8) -> np.uint8:
    if kind != PAETH:
        mean = np.uint8((np.int32(left) + np.int32(above)) >> 1)
        return left if kind == SUB else above if kind == UP else mean if kind == AVERAGE else np.uint8(0)
    rise, run = np.int32(above) - np.int32(corner), np.int32(left) - np.int32(corner)
    to_left, to_above, to_corner = abs(rise), abs(run), abs(rise + run)
    other = above if to_above <= to_corner else corner
    return left if to_left <= min(to_above, to_corner) else other


@kernel
def _unfilter(filtered: np.ndarray, pixel: int, framed: np.ndarray) -> None:
    """`framed` has a row of zeros above the image and a pixel of zeros to its left."""
    for y in range(len(filtered)):
        source, above, row, kind = filtered[y], framed[y], framed[y + 1], filtered[y, 0]
        for i in range(len(source) - 1):
            row[u(i + pixel)] = source[i + 1] + _predict(kind, row[i], above[u(i + pixel)], above[i])


@kernel
def _filter(framed: np.ndarray, pixel: int, filtered: np.ndarray) -> None:
    for y in range(len(filtered)):
        target, above, row, kind = filtered[y], framed[y], framed[y + 1], filtered[y, 0]
        for i in range(len(target) - 1):
            target[i + 1] = row[u(i + pixel)] - _predict(kind, row[i], above[u(i + pixel)], above[i])
