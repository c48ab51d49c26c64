"""Suppress the photo, so that the faint pattern in it stands out.

The photo is the noise, and it is far from stationary: a sky has little, and an edge has much in one direction.
So each coefficient of a short-time Fourier transform is divided by the variance around it. That is the matched filter
for locally Gaussian noise, and it also mutes whatever has been pasted onto the photo or around it.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stegra.schemes.robust.planes import smoothed

_BLOCK, _HOP = 12, 6
_HIGHEST = 0.42  # cycles a sample
_BLUR = 3  # passes of the blur that is taken away first, lest the strong low frequencies leak into the rest
_NEIGHBOURS = 0.7  # the standard deviation, in bins, of the average that estimates a variance
_FLOOR = 6  # about the variance that a send's JPEG adds


class Whitening:
    """The filter that suits one float32 plane."""

    def __init__(self, plane: np.ndarray) -> None:
        _, averaging, floor = _bank()
        coefficients = _analysed(plane)
        power = np.square(coefficients).sum(axis=1)
        self._weights = (1 / (power @ averaging + floor))[:, None]
        self.residual = _synthesised(coefficients * self._weights, plane.shape)
        """The plane itself, filtered."""

    def __call__(self, other: np.ndarray) -> np.ndarray:
        return _synthesised(_analysed(other) * self._weights, other.shape)


def whitened(plane: np.ndarray) -> np.ndarray:
    return Whitening(plane).residual


@cache
def _bank() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Windowed cosines and sines [samples, 2 · bins], the averaging among bins [bins, bins], and each bin's floor."""
    u, v = np.mgrid[1 - _BLOCK // 2 : _BLOCK // 2, : _BLOCK // 2].reshape(2, -1)
    kept = ((v > 0) | (u > 0)) & (np.hypot(u, v) < _HIGHEST * _BLOCK)
    u, v = u[kept], v[kept]
    y, x = np.mgrid[:_BLOCK, :_BLOCK].reshape(2, -1, 1)
    window = np.sin(np.pi * (y + 0.5) / _BLOCK) * np.sin(np.pi * (x + 0.5) / _BLOCK) * 2 / _BLOCK
    phases = 2 * np.pi * (u * y + v * x) / _BLOCK
    waves = window * np.hstack([np.cos(phases), np.sin(phases)])
    distances = [np.hypot(u[:, None] - sign * u, v[:, None] - sign * v) for sign in (1, -1)]  # to a bin and its mirror
    averaging = np.exp(-np.square(distances) / (2 * _NEIGHBOURS**2)).sum(axis=0)
    passed = 1 - (np.cos(np.pi * u / _BLOCK) * np.cos(np.pi * v / _BLOCK)) ** (2 * _BLUR)
    floor = _FLOOR * np.maximum(passed, 0.3) ** 2
    return waves.astype(np.float32), (averaging / averaging.sum(axis=0)).astype(np.float32), floor.astype(np.float32)


def _analysed(plane: np.ndarray) -> np.ndarray:
    """[height, width] -> [blocks, 2, bins]."""
    detail = np.pad(plane - smoothed(plane, _BLUR), [(_HOP, _HOP + -length % _HOP) for length in plane.shape])
    blocks = sliding_window_view(detail, (_BLOCK, _BLOCK))[::_HOP, ::_HOP].reshape(-1, _BLOCK**2)
    return (blocks @ _bank()[0]).reshape(len(blocks), 2, -1)


def _synthesised(coefficients: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Each square of `_HOP` samples lies in four blocks, as a different quarter of each."""
    rows, columns = (-(-length // _HOP) for length in shape)
    blocks = (coefficients.reshape(len(coefficients), -1) @ _bank()[0].T).reshape(rows + 1, -1, 2, _HOP, 2, _HOP)
    squares = blocks[:-1, :-1, 1, :, 1] + blocks[:-1, 1:, 1, :, 0] + blocks[1:, :-1, 0, :, 1] + blocks[1:, 1:, 0, :, 0]
    return squares.swapaxes(1, 2).reshape(rows * _HOP, columns * _HOP)[: shape[0], : shape[1]]
