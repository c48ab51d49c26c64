"""Itti, Koch and Niebur, "A model of saliency-based visual attention for rapid scene analysis", IEEE TPAMI, 1998.

It starts from the means of the 8×8 blocks, which are the third level of that paper's pyramid.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

_LONGEST = 96  # attention is drawn by the scene, whatever the resolution
_CENTRES_AND_SURROUNDS = ((0, 2), (0, 3), (1, 3), (1, 4))


def saliency(intensity: np.ndarray, opponents: Sequence[np.ndarray] = ()) -> np.ndarray:
    """Maps of brightness and of colour differences, of any sizes -> saliency on 0–1, at most 96 a side."""
    scale = min(_LONGEST / max(intensity.shape), 1)
    shape = (max(round(len(intensity) * scale), 2), max(round(intensity.shape[1] * scale), 2))
    levels = _pyramid(resized(intensity, shape))
    channels = [
        [levels],
        [[_edges(level, way) for level in levels] for way in ((0, 1), (1, 1), (1, 0), (1, -1))],
        [_pyramid(resized(opponent, shape)) for opponent in opponents],
    ]
    total = np.sum(
        [_promoted(np.sum([_contrast(p) for p in pyramids], axis=0)) for pyramids in channels if pyramids], axis=0
    )
    return total / max(total.max(), 1e-9)


def resized(plane: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    return np.asarray(Image.fromarray(plane.astype(np.float32)).resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def _pyramid(plane: np.ndarray) -> list[np.ndarray]:
    return [resized(plane, [-(-side >> level) for side in plane.shape]) for level in range(5)]


def _edges(plane: np.ndarray, way: tuple[int, int]) -> np.ndarray:
    """The response to one orientation."""
    around = sliding_window_view(np.pad(plane, 1, "edge"), (3, 3))
    return np.abs(around[..., 1 + way[0], 1 + way[1]] - around[..., 1 - way[0], 1 - way[1]])


def _contrast(levels: list[np.ndarray]) -> np.ndarray:
    """The centre–surround differences, normalised and added across scales."""
    maps = [np.abs(levels[c] - resized(levels[s], levels[c].shape)) for c, s in _CENTRES_AND_SURROUNDS]
    return np.sum([resized(_promoted(one), levels[0].shape) for one in maps], axis=0)


def _promoted(plane: np.ndarray) -> np.ndarray:
    """The operator N: a map with one strong peak counts for more than one with many."""
    plane = plane / max(plane.max(), 1e-3)
    padded = np.pad(plane, 1)
    rows = np.maximum(np.maximum(padded[:-2], padded[2:]), padded[1:-1])
    peaks = plane[
        (plane >= np.maximum(np.maximum(rows[:, :-2], rows[:, 2:]), rows[:, 1:-1])) & (plane > 0.1) & (plane < 1)
    ]
    return plane * (1 - (peaks.mean() if peaks.size else 0)) ** 2
