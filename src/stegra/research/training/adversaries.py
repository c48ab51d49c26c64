"""The detectors that the policies are trained against. Those that judge them use other features.

A score is a weighted sum of histograms, and so a sum over positions: each block can be charged for its own changes.
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stegra.carriers.base import Carrier, Domain
from stegra.imaging import dct
from stegra.imaging.planes import Plane
from stegra.research.steganalysis.features import phases, symmetry_classes

Bins = Iterator[tuple[np.ndarray, int]]
"""For each histogram, the bin of each position [height, width], and how many bins there are."""

_SQUARES = np.array(
    [-np.outer(taps, taps) / taps[2] ** 2 for taps in ([0, 1, -2, 1, 0], [1, -4, 6, -4, 1])], np.float32
)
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
    random = np.random.default_rng(seed)
    kernels = np.zeros((count, 4, 4), np.float32)
    for kernel in kernels:
        height, width = random.integers(1, 5, 2)
        kernel[2 - height // 2 :, 2 - width // 2 :][:height, :width] = random.normal(size=(height, width))
    return kernels / np.sqrt(np.square(kernels).sum(axis=(1, 2), keepdims=True))


def _residuals(x: np.ndarray) -> Iterator[tuple[np.ndarray, bool]]:
    """Errors of several predictions of each pixel, and whether each is linear. A maximum is negated, like a minimum."""
    around = sliding_window_view(np.pad(x, 2, "reflect"), x.shape)
    first = np.stack([around[2, 3], around[2, 1], around[3, 2], around[1, 2]]) - x
    far = np.stack([around[2, 4], around[2, 0], around[4, 2], around[0, 2]]) - x
    second = (first[::2] + first[1::2]) / 2
    third = first + (first[[1, 0, 3, 2]] - far) / 3
    fourth = (8 * second - far[::2] - far[1::2]) / 6
    for residual in (first[0], *second, *fourth, *_filtered(x, _SQUARES)):
        yield residual, True
    for several in (first, second, third):
        yield several.min(axis=0), False
        yield -several.max(axis=0), False


@cache
def _square_classes(signed: bool) -> np.ndarray:
    """Merges the 625 squares of 2×2 digits that differ only by a turn, a flip or, if `signed`, by sign."""
    squares = np.array(list(product(range(5), repeat=4))).reshape(-1, 2, 2)
    alike = [np.rot90(one, turns, (1, 2)) for one in (squares, squares[:, ::-1]) for turns in range(4)]
    alike += [4 - one for one in alike if signed]
    return symmetry_classes(np.reshape(alike, (len(alike), -1, 4)), 5).astype(np.uint8)


def textures(plane: Plane) -> Bins:
    """Random projections of each residual (Holub and Fridrich, IEEE TIFS, 2013), and its values in 2×2 squares."""
    for seed, (residual, signed) in enumerate(_residuals(plane.values)):
        for response in _filtered(residual, _random_kernels(3, seed)):
            yield np.clip(1.5 * np.abs(response) if signed else response + 6, 0, 11).astype(np.uint8), 12
        for step in (0.8, 2):
            digits = np.pad(np.clip(residual / step + 2.5, 0, 4).astype(np.int16), (0, 1), "reflect")
            pairs = 5 * digits[:, :-1] + digits[:, 1:]
            classes = _square_classes(signed)
            yield classes.take(25 * pairs[:-1] + pairs[1:]), int(classes.max()) + 1


def by_phase(plane: Plane) -> Bins:
    """Random projections of three residuals, for each place on the JPEG grid (Holub and Fridrich's PHARM, 2015)."""
    places = 25 * phases(len(plane.values))[:, None] + 5 * phases(plane.values.shape[1])
    values = np.pad(plane.values / np.float32(plane.step), (0, 1), "reflect")
    across, down = np.diff(values, axis=1), np.diff(values, axis=0)
    for seed, residual in enumerate((across[:-1], down[:, :-1], np.diff(across, axis=0) / 2)):
        for response in _filtered(residual, _random_kernels(8, seed)):
            yield places + np.minimum(np.abs(response) + np.float32(0.5), 4).astype(np.uint8), 125


def coefficient_pairs(plane: Plane) -> Bins:
    """The magnitude of each of a JPEG's coefficients with that of a neighbour, for each mode."""
    assert plane.coefficients is not None
    magnitudes = np.minimum(np.abs(dct.to_plane(plane.coefficients)), 3)
    modes = np.tile(np.arange(64, dtype=np.int16).reshape(8, 8), plane.coefficients.shape[:2])
    for shift in ((0, 1), (1, 0), (0, 8), (8, 0)):
        yield 16 * modes + 4 * magnitudes + np.roll(magnitudes, shift, (0, 1)), 16 * 64


class Adversary:
    """Fisher's discriminant between recent covers and their stegos, fitted again as the policy moves."""

    def __init__(self, family: Callable[[Plane], Bins]) -> None:
        self.family = family
        self.covers: deque[np.ndarray] = deque(maxlen=_COVERS)
        self.shift: np.ndarray | float = 0.0
        self.weights: np.ndarray | None = None

    def charge(self, cover: Plane, stego: Plane, remember: bool) -> np.ndarray:
        """What the changes add to the score at each position [height, width]. `fit` learns from remembered pairs."""
        charges = np.zeros(cover.values.shape, np.float32)
        before, after = [], []
        first = 0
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
        if remember:
            self.covers.append(np.concatenate(before))
            self.shift += (np.concatenate(after) - self.covers[-1] - self.shift) / min(len(self.covers), _MEMORY)
        return charges

    def arrays(self) -> dict[str, np.ndarray]:
        remembered = {"covers": np.array(self.covers), "shift": np.asarray(self.shift)} if self.covers else {}
        return remembered if self.weights is None else remembered | {"weights": self.weights}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        self.covers.extend(arrays.get("covers", ()))
        self.shift = arrays.get("shift", 0.0)
        self.weights = arrays.get("weights")

    def fit(self) -> None:
        """Scaled so that the covers' scores have a deviation near one."""
        if len(self.covers) < 4:
            return
        covers = np.array(self.covers)
        z = (covers - covers.mean(axis=0)) / np.sqrt(len(covers))
        shift = self.shift
        ridge = _RIDGE * _COVERS / len(covers)
        direction = (shift - z.T @ np.linalg.solve(z @ z.T + ridge * np.eye(len(z)), z @ shift)) / ridge
        self.weights = direction / np.sqrt(max(direction @ shift, 1e-12))


class Panel:
    """An adversary of each family, for one source of covers. A JPEG's chroma has adversaries of its own."""

    def __init__(self, jpeg: bool) -> None:
        self._for_first = [Adversary(family) for family in (textures, by_phase, coefficient_pairs)[: 3 if jpeg else 2]]
        self._for_chroma = [Adversary(by_phase)] if jpeg else []
        self.adversaries = self._for_first + self._for_chroma

    def charges(self, carrier: Carrier, stego: np.ndarray, remember: bool = True) -> list[np.ndarray]:
        """For each of a JPEG's components, or for a lossless image's green: [height, width], summed over the panel."""
        covers, stegos = (_watched(carrier, numbers) for numbers in (carrier.numbers, stego))
        return [
            np.sum([one.charge(*pair, remember) for one in (self._for_chroma if index else self._for_first)], axis=0)
            for index, pair in enumerate(zip(covers, stegos, strict=True))
        ]

    def fit(self) -> None:
        for adversary in self.adversaries:
            adversary.fit()


def _watched(carrier: Carrier, numbers: np.ndarray) -> list[Plane]:
    planes = [plane for group in carrier.decoded(numbers) for plane in group]
    return planes if carrier.domain is Domain.JPEG else [planes[len(planes) // 2]]
