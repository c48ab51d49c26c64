"""Evaluation, steganalysis, training and figures. The names here are public: see docs/research.md."""

from typing import TYPE_CHECKING

from stegra.support import lazy

if TYPE_CHECKING:
    from stegra.research.evaluation.picture_arms import PictureMethod
    from stegra.research.sample import Sample
    from stegra.research.simulation import change_probabilities, costs, embed, extract, simulate
    from stegra.research.steganalysis.dctr import dctr_features
    from stegra.research.steganalysis.feature_detector import FeatureDetector
    from stegra.research.steganalysis.network_detector import NetworkDetector
    from stegra.research.steganalysis.srm import srm_features

__all__ = [
    "FeatureDetector",
    "NetworkDetector",
    "PictureMethod",
    "Sample",
    "change_probabilities",
    "costs",
    "dctr_features",
    "embed",
    "extract",
    "simulate",
    "srm_features",
]

__getattr__ = lazy.attributes(
    __name__,
    {
        "FeatureDetector": "steganalysis.feature_detector",
        "NetworkDetector": "steganalysis.network_detector",
        "PictureMethod": "evaluation.picture_arms",
        "Sample": "sample",
        "dctr_features": "steganalysis.dctr",
        "srm_features": "steganalysis.srm",
        **dict.fromkeys(["change_probabilities", "costs", "embed", "extract", "simulate"], "simulation"),
    },
)
