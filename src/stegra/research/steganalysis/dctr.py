"""DCTR: Holub and Fridrich, "Low-complexity features for JPEG steganalysis using undecimated DCT", IEEE Trans. Inf.
Forensics Secur., 2015.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stegra.imaging import dct
from stegra.imaging.planes import Plane
from stegra.imaging.source import ImageSource
from stegra.research.sample import Sample
from stegra.research.steganalysis import features
from stegra.research.steganalysis.feature_detector import FeatureDetector
from stegra.research.steganalysis.features import phases
from stegra.support.compiling import kernel


def dctr_features(image: ImageSource | Sample) -> np.ndarray:
    """8,000 square-rooted frequencies, pooled over the channels. A JPEG's chroma has 8,000 more."""
    return features.describe(dctr, Sample.of(image))


def dctr(plane: Plane) -> Iterator[np.ndarray]:
    basis = dct.BASIS.astype(np.float32)
    across = np.tensordot(basis / np.float32(plane.step), sliding_window_view(plane.values, 8, axis=1), (1, 2))
    down = 25 * phases(len(plane.values) - 7)
    along = 5 * phases(across.shape[2])
    for columns in across:
        counts = np.zeros((8, 125), np.int32)
        _count_magnitudes(
            basis @ sliding_window_view(columns, 8, axis=0).swapaxes(1, 2), down, along, counts, along.copy()
        )
        yield counts.ravel()


@kernel
def _count_magnitudes(
    responses: np.ndarray, down: np.ndarray, along: np.ndarray, counts: np.ndarray, bins: np.ndarray
) -> None:
    """Responses [height, filters, width], rounded and cut to 0 … 4, by filter and phase."""
    for y in range(len(responses)):
        for f in range(responses.shape[1]):
            for x in range(len(bins)):
                bins[x] = down[y] + along[x] + np.uint8(min(abs(responses[y, f, x]) + np.float32(0.5), np.float32(4)))
            for x in range(len(bins)):
                counts[f, bins[x]] += 1


DCTR = FeatureDetector(dctr_features, name="dctr", about="DCTR features")
