"""DCTR: Holub and Fridrich, "Low-complexity features for JPEG steganalysis using undecimated DCT", IEEE Trans. Inf.
Forensics Secur., 2015.
"""

from collections.abc import Iterator

import numpy as np

from stegra.imaging import dct
from stegra.imaging.planes import Plane
from stegra.imaging.source import ImageSource
from stegra.research.sample import Sample
from stegra.research.steganalysis.features import ByChannel
from stegra.research.steganalysis.phase_aware import Filters
from stegra.research.steganalysis.rich_model import RichModel

_MODES = Filters.of(np.einsum("vy,ux->uvyx", dct.BASIS, dct.BASIS).reshape(64, 8, 8))


def dctr_features(image: ImageSource | Sample) -> np.ndarray:
    """8,000 square-rooted frequencies, pooled over the channels. A JPEG's chroma has 8,000 more."""
    return ByChannel(dctr).whole(Sample.of(image))


def dctr(plane: Plane) -> Iterator[np.ndarray]:
    yield _MODES.histograms(plane.values, plane.step).ravel()


DCTR = RichModel("dctr", "DCTR features", ByChannel(dctr))
