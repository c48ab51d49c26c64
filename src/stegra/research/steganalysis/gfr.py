"""GFR: Song, Liu, Yang, Luo and Zhang, "Steganalysis of adaptive JPEG steganography using 2D Gabor filters",
IH&MMSec 2015. No method of ours was designed or trained against it.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from stegra.imaging.planes import Plane
from stegra.research.steganalysis.features import ByChannel
from stegra.research.steganalysis.phase_aware import Filters
from stegra.research.steganalysis.rich_model import RichModel

_ORIENTATIONS = 32
_STEPS = {0.5: 0.5, 0.75: 1, 1: 1.5, 1.25: 2}  # each scale's quantisation step, in units of DCTR's


def gabor_filters() -> np.ndarray:
    """Of mean zero and divided by their steps: [136, 8, 8]. The other orientations are their mirror images."""
    y, x = np.mgrid[:8, :8] - 3.5
    filters = []
    for shift, sigma, angle in product((0, np.pi / 2), _STEPS, np.linspace(0, np.pi / 2, _ORIENTATIONS // 2 + 1)):
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        taps = np.exp(-(along**2 + across**2 / 4) / (2 * sigma**2)) * np.cos(2 * np.pi * 0.56 * along / sigma + shift)
        filters.append((taps - np.abs(taps) * taps.sum() / np.abs(taps).sum()) / _STEPS[sigma])
    return np.array(filters)


_FILTERS = Filters.of(gabor_filters())


def gfr(plane: Plane) -> Iterator[np.ndarray]:
    """17,000 counts."""
    yield _FILTERS.histograms(plane.values, plane.step).ravel()


GFR = RichModel("gfr", "Gabor filter residuals (GFR)", ByChannel(gfr))
