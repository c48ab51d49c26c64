"""The default detector: the family of features that is usual for each kind of file."""

import numpy as np

from stegra.research.sample import Sample
from stegra.research.steganalysis.dctr import DCTR
from stegra.research.steganalysis.rich_model import RichModel
from stegra.research.steganalysis.srm import SRM


def usual_features(sample: Sample) -> np.ndarray:
    return (DCTR if sample.is_jpeg else SRM).features(sample)


USUAL = RichModel("features", "DCTR features of JPEGs, and SRM's of other images", usual_features)
