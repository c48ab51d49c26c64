"""The default detector: the family of features that is usual for each kind of file."""

import numpy as np

from stegra.research.sample import Sample
from stegra.research.steganalysis.dctr import dctr_features
from stegra.research.steganalysis.feature_detector import FeatureDetector
from stegra.research.steganalysis.srm import srm_features


def usual_features(sample: Sample) -> np.ndarray:
    return dctr_features(sample) if sample.is_jpeg else srm_features(sample)


USUAL = FeatureDetector(usual_features, name="features", about="DCTR features of JPEGs, and SRM's of other images")
