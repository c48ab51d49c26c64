"""Find the 8×8 grid of an earlier JPEG compression, wherever cropping has left it."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stegra.imaging import dct
from stegra.imaging.formats.jpeg import tables
from stegra.imaging.formats.jpeg.structure import ZIGZAG

Offset = tuple[int, int]
"""The row and the column, from 0 to 7, of a grid's first whole block."""

COARSER = 1.2
"""An earlier step can be found on another grid if it is more than this many times the later one."""

WINDOW = 16
"""A window of this side holds one block of every grid."""

_MODES = ZIGZAG[1:21]
_LOW = 9  # of those
_QUALITIES = range(30, 97)
_BEST_MODES = 4
_STEPS = np.arange(2, 100)
_BINS_A_UNIT = 4
_LARGEST = 140  # of the coefficients that are counted
_WINDOWS = 400
_ON_WHOLE_NUMBERS = 5.5  # in deviations of what chance gives
_ON_MULTIPLES = 4.0
# A grid that shares an axis with the file's own has traces of that one, and so needs more.
_ON_A_STANDARD_TABLE = np.where(np.indices((8, 8)).all(axis=0), 6.5, 20).ravel()
_ON_A_STANDARD_TABLE[0] = np.inf


def in_pixels(windows: np.ndarray) -> Offset | None:
    """`windows` is luma [windows, WINDOW, WINDOW] from multiples of 8."""
    coefficients = _on_every_grid(windows, _WINDOWS)
    scores = np.maximum(
        _on_whole_numbers(coefficients[..., 1:]) / _ON_WHOLE_NUMBERS,
        on_multiples(coefficients[..., _MODES[:_LOW]]) / _ON_MULTIPLES,
    )
    return _clear_best(scores)


def in_jpeg(windows: np.ndarray, own_table: np.ndarray) -> tuple[Offset, int | None] | None:
    """Another grid than the file's own, and libjpeg's quality if its table was what found the grid.

    Steps like the file's own are passed over: they show on every grid that shares an axis with it.
    """
    least_steps = COARSER * own_table.ravel()[_MODES]
    sums, counts = _cosine_sums(_on_every_grid(windows, 2 * _WINDOWS)[..., _MODES])
    deviations = _on_standard_tables(sums, counts, least_steps)
    grid, quality = np.unravel_index((deviations / _ON_A_STANDARD_TABLE[:, None]).argmax(), deviations.shape)
    if deviations[grid, quality] > _ON_A_STANDARD_TABLE[grid]:
        return divmod(int(grid), 8), _QUALITIES[quality]
    scores = _best_modes(sums[:, :_LOW], counts[:, :_LOW], least_steps[:_LOW]) / _ON_MULTIPLES
    scores[0] = 0
    found = _clear_best(scores)
    return (found, None) if found else None


def on_multiples(coefficients: np.ndarray) -> np.ndarray:
    """How near to the multiples of some step each mode lies, in deviations: [grids, blocks, modes] -> [grids]."""
    return _best_modes(*_cosine_sums(coefficients), np.zeros(1))


def evenly(count: int, most: int) -> np.ndarray:
    """Up to `most` of 0 … count − 1, spread so that they fall in no pattern of rows or columns."""
    if count <= most:
        return np.arange(count)
    return np.unique((np.arange(most) * 0.6180339887 % 1 * count).astype(np.intp))


def distinct(rows: np.ndarray) -> np.ndarray:
    """The places of the rows that repeat no earlier one. Comparing a projection of each is quick."""
    return np.sort(np.unique(rows @ np.sin(np.arange(rows.shape[1], dtype=np.float32)), return_index=True)[1])


def _on_whole_numbers(coefficients: np.ndarray) -> np.ndarray:
    """Whatever the table, even at quality 100, dequantised coefficients are whole numbers: [grids, ...] -> [grids]."""
    is_counted = np.abs(coefficients) > 1.5
    cosines = np.cos(np.float32(2 * np.pi) * coefficients) * is_counted
    return cosines.sum(axis=(1, 2)) / np.sqrt((is_counted.sum(axis=(1, 2)) + 1) / 2)


def _cosine_sums(coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each step q, Σ cos(2π c / q) over the coefficients c that it would not make zero, and their number.

    [grids, blocks, modes] -> two [grids, modes, steps]. By chance, a sum of n has a deviation of √(n / 2).
    """
    grids, _, modes = coefficients.shape
    cosines, is_counted = _templates()
    bins = np.minimum(np.abs(coefficients) * _BINS_A_UNIT + 0.5, len(cosines) - 1).astype(np.intp)
    bins += len(cosines) * np.arange(grids * modes).reshape(grids, 1, modes)
    histograms = np.bincount(bins.ravel(), minlength=grids * modes * len(cosines)).reshape(grids * modes, -1)
    histograms = histograms.astype(np.float32)
    return (histograms @ cosines).reshape(grids, modes, -1), (histograms @ is_counted).reshape(grids, modes, -1)


def _best_modes(sums: np.ndarray, counts: np.ndarray, least_steps: np.ndarray) -> np.ndarray:
    """Each mode takes its best step, and the best few modes are averaged."""
    deviations = sums / np.sqrt((counts + 1) / 2) * (least_steps[:, None] < _STEPS)
    return np.sort(deviations.max(axis=2))[:, -_BEST_MODES:].mean(axis=1)


def _on_standard_tables(sums: np.ndarray, counts: np.ndarray, least_steps: np.ndarray) -> np.ndarray:
    """[grids, qualities]. One quality fixes every mode's step, so faint traces add up."""
    excess = sums - counts * np.median(sums / (counts + 1), axis=0)  # what all grids share is the photo's own
    steps = np.array([tables.scaled(tables.LUMINANCE, quality).ravel()[_MODES] for quality in _QUALITIES])
    weights = np.minimum(steps / 8, 1) * ((steps > np.maximum(least_steps, 2)) & (steps <= _STEPS[-1]))
    places = np.s_[:, np.arange(len(_MODES)), np.clip(steps - _STEPS[0], 0, len(_STEPS) - 1)]
    return (excess[places] * weights).sum(axis=2) / np.sqrt((counts[places] * weights**2).sum(axis=2) / 2 + 5)


def _clear_best(scores: np.ndarray) -> Offset | None:
    """The regular patterns of a drawing fit every grid."""
    best = int(scores.argmax())
    return divmod(best, 8) if scores[best] > max(1, 1.5 * np.median(scores)) else None


def _on_every_grid(windows: np.ndarray, most: int) -> np.ndarray:
    """[64 grids, windows, 64 modes]. Flat windows say nothing, and repeated ones would count as many."""
    busy = windows[windows.std(axis=(1, 2)) > 2]
    firsts = distinct((busy - busy[:, :1, :1]).reshape(len(busy), WINDOW * WINDOW))
    chosen = busy[firsts[evenly(len(firsts), most)]]
    blocks = sliding_window_view(chosen, (8, 8), axis=(1, 2))[:, :8, :8]
    return dct.forward(blocks.transpose(1, 2, 0, 3, 4)).reshape(64, len(chosen), 64)


@cache
def _templates() -> tuple[np.ndarray, np.ndarray]:
    """[bins, steps]. The last bin holds all that is too large, and is not counted."""
    values = np.arange(_LARGEST * _BINS_A_UNIT + 1)[:, None] / _BINS_A_UNIT
    is_counted = (values > _STEPS / 2) & (values < _LARGEST)
    return (np.cos(2 * np.pi * values / _STEPS) * is_counted).astype(np.float32), is_counted.astype(np.float32)
