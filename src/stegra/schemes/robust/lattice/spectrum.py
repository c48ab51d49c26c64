"""The lowest cosine coefficients of a whole picture, scaled so that they do not depend on its size in pixels."""

from functools import lru_cache

import numpy as np

from stegra.support.threads import parallel_map

SIDE = 512
"""Frequencies along each axis, in half-waves across the picture."""

_SCALE = 256  # as in the orthonormal DCT of a 256 × 256 picture
_STRIP = 256


@lru_cache(maxsize=16)
def waves(length: int, count: int) -> np.ndarray:
    """[count, length], each with a mean square of 1. Those that the picture is too small for are zero."""
    turns = np.outer(np.arange(count, dtype=np.int32), np.arange(1, 2 * length, 2, dtype=np.int32))
    table = (np.sqrt(2) * np.cos(np.pi * np.arange(4 * length) / (2 * length))).astype(np.float32)
    basis = table.take(turns - turns // len(table) * len(table))  # NumPy vectorises // and not %
    basis[0] = 1
    basis[length:] = 0
    return basis


def analyse(plane: np.ndarray, counts: tuple[int, ...] = (SIDE, SIDE)) -> np.ndarray:
    """[height, width] -> float32 `counts`."""
    down, across = waves(len(plane), counts[0]), waves(plane.shape[1], counts[1])
    rows = parallel_map(
        lambda top: plane[top : top + _STRIP].astype(np.float32) @ across.T, range(0, len(plane), _STRIP)
    )
    return down @ np.vstack(rows) * np.float32(_SCALE / plane.size)


def synthesise(spectrum: np.ndarray, shape: tuple[int, ...], rows: slice = slice(None)) -> np.ndarray:
    """Some rows of the picture of this shape that has this spectrum."""
    return (
        waves(shape[0], len(spectrum))[:, rows].T @ (spectrum / np.float32(_SCALE)) @ waves(shape[1], spectrum.shape[1])
    )
