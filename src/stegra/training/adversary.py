"""The detector that `learned` is trained against. It shares no features with the detectors that judge the method.

Its score is a weighted sum of histograms, and so a sum over positions: each block can be charged for its own changes.
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stegra.analysis.features import Plane, phases

Bins = Iterator[tuple[np.ndarray, int]]
"""For each histogram, the bin of each position [height, width], and how many bins there are."""

_COVERS = 256
_MEMORY = 150  # episodes that the stego's shift is averaged over
_RIDGE = 0.3  # in the units of a square-rooted count, whose own noise has a variance of ¼


def _filtered(values: np.ndarray, kernels: np.ndarray) -> np.ndarray:
    """[height, width] and [kernels, side, side] -> [kernels, height, width], each window about its middle."""
    side = kernels.shape[1]
    windows = sliding_window_view(np.pad(values, (side // 2, (side - 1) // 2), "reflect"), values.shape)
    return (kernels.reshape(len(kernels), -1) @ windows.reshape(side * side, -1)).reshape(-1, *values.shape)


@cache
def _random_kernels(count: int, seed: int) -> np.ndarray:
    """Of unit length, and of sizes up to 4×4."""
    random, kernels = np.random.default_rng(seed), np.zeros((count, 4, 4), np.float32)
    for kernel in kernels:
        height, width = random.integers(1, 5, 2)
        kernel[2 - height // 2 :, 2 - width // 2 :][:height, :width] = random.normal(size=(height, width))
    return kernels / np.sqrt(np.square(kernels).sum(axis=(1, 2), keepdims=True))


def projections(plane: Plane) -> Bins:
    """After Holub and Fridrich, "Random projections of residuals for digital image steganalysis", IEEE TIFS, 2013."""
    x = plane.values
    around = sliding_window_view(np.pad(x, 1, "reflect"), x.shape)
    first = np.stack([around[1, 2], around[1, 0], around[2, 1], around[0, 1]]) - x
    second = np.stack([first[0] + first[1], first[2] + first[3]]) / 2
    square = second.sum(axis=0) - (around[::2, ::2].sum(axis=(0, 1)) - 4 * x) / 4
    for seed, (residual, step) in enumerate(
        [(first[0], 1), (first[2], 1), (second[0], 0.7), (second[1], 0.7), (square, 0.4), (square, 0.8)]
    ):
        for response in _filtered(residual, _random_kernels(8, seed)):
            yield np.minimum(np.abs(response) * np.float32(1 / step), 7).astype(np.uint8), 8
    for seed, residual in enumerate([first.min(axis=0), first.max(axis=0), second.min(axis=0), second.max(axis=0)], 10):
        for response in _filtered(residual, _random_kernels(6, seed)):
            yield np.clip(response + np.float32(6), 0, 11).astype(np.uint8), 12


@cache
def _gabor_kernels() -> np.ndarray:
    y, x = np.mgrid[:8, :8] - 3.5
    kernels = []
    for sigma, angle, phase in product((0.5, 0.75, 1.1), np.arange(6) * np.pi / 6, (0, np.pi / 2)):
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        kernel = np.exp(-(along**2 + across**2 / 4) / (2 * sigma**2)) * np.cos(2 * np.pi * 0.56 * along / sigma + phase)
        kernels.append((kernel - kernel.mean()) / np.linalg.norm(kernel - kernel.mean()))
    return np.array(kernels, np.float32)


def gabor(plane: Plane) -> Bins:
    """After Song, Liu, Yang, Luo and Zhang, "Steganalysis of adaptive JPEG steganography using 2D Gabor filters",
    IH&MMSec 2015.
    """
    places = 25 * phases(len(plane.values))[:, None] + 5 * phases(plane.values.shape[1])
    for response in _filtered(plane.values, _gabor_kernels() / np.float32(plane.step)):
        yield places + np.minimum(np.abs(response) + np.float32(0.5), 4).astype(np.uint8), 125


class Adversary:
    """Fisher's discriminant between recent covers and their stegos, fitted again as the policy moves."""

    def __init__(self, family: Callable[[Plane], Bins]) -> None:
        self.family = family
        self.covers: deque[np.ndarray] = deque(maxlen=_COVERS)
        self.shift: np.ndarray | float = 0.0
        self.weights: np.ndarray | None = None

    def charge(self, cover: Plane, stego: Plane) -> np.ndarray:
        """What the changes add to the score at each position [height, width]. The pair is remembered for `fit`."""
        charges, before, after, first = np.zeros(cover.values.shape, np.float32), [], [], 0
        for (old, count), (new, _) in zip(self.family(cover), self.family(stego), strict=True):
            moved = np.flatnonzero(old != new)
            left, entered = old.ravel()[moved], new.ravel()[moved]
            counts = np.bincount(old.ravel(), minlength=count)
            before.append(np.sqrt(counts + 1))
            after.append(
                np.sqrt(counts + 1 + np.bincount(entered, minlength=count) - np.bincount(left, minlength=count))
            )
            if self.weights is not None:
                slopes = self.weights[first : first + count] / (before[-1] + after[-1])
                charges.ravel()[moved] += slopes[entered] - slopes[left]
            first += count
        self.covers.append(np.concatenate(before))
        self.shift += (np.concatenate(after) - self.covers[-1] - self.shift) / min(len(self.covers), _MEMORY)
        return charges

    def fit(self) -> None:
        """Scaled so that the covers' scores have a deviation near one."""
        if len(self.covers) < 4:
            return
        covers = np.array(self.covers)
        z, shift = (covers - covers.mean(axis=0)) / np.sqrt(len(covers)), self.shift
        ridge = _RIDGE * _COVERS / len(covers)
        direction = (shift - z.T @ np.linalg.solve(z @ z.T + ridge * np.eye(len(z)), z @ shift)) / ridge
        self.weights = direction / np.sqrt(max(direction @ shift, 1e-12))
