"""The pictures within a screenshot: what is left when it is cut along its empty rows and columns, again and again."""

from collections.abc import Iterator

import numpy as np

Box = tuple[slice, slice]

_SMALLEST = 200  # pixels a side
_GUTTER = 4
_EMPTY = 0.004  # the share of a line's pixels that may be busy, as at the rounded corner of a card
_MOST = 6


def panels(luma: np.ndarray) -> list[Box]:
    """The largest first. A photo has none, since no line across it is empty."""
    corner = luma[:-1, :-1]
    is_busy = (corner != luma[1:, :-1]) & (corner != luma[:-1, 1:])  # a rule or a border is not
    boxes = [box for box in _cut(is_busy, 0, 0) if luma[box].size < 0.9 * luma.size]
    return sorted(boxes, key=lambda box: -luma[box].size)[:_MOST]


def _cut(is_busy: np.ndarray, top: int, left: int) -> Iterator[Box]:
    height, width = is_busy.shape
    for first, last in _runs(is_busy.mean(axis=1) > _EMPTY):
        for start, end in _runs(is_busy[first:last].mean(axis=0) > _EMPTY):
            if (last - first) * (end - start) > 0.95 * height * width:
                yield slice(top + first, top + last), slice(left + start, left + end)
            else:
                yield from _cut(is_busy[first:last, start:end], top + first, left + start)


def _runs(is_filled: np.ndarray) -> list[tuple[int, int]]:
    """The long stretches between gutters."""
    filled = np.flatnonzero(is_filled)
    runs = np.split(filled, np.flatnonzero(np.diff(filled) > _GUTTER) + 1)
    return [(int(run[0]), int(run[-1]) + 1) for run in runs if len(run) >= _SMALLEST]
