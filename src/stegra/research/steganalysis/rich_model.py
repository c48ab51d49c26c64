"""A detector that classifies the tiles of an image by a family of rich features, and averages their scores."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from stegra.research.steganalysis.base import Detector, Evidence, EvidencePair


@dataclass(frozen=True, eq=False)
class RichModel(Detector):
    name: str
    about: str
    features: Evidence
    """An image -> [tiles, features]"""

    @property
    def evidence(self) -> Evidence:
        return self.features

    @property
    def description(self) -> str:
        return f"{self.about}, with a ridge classifier, in ten folds"

    def kind(self, evidence: np.ndarray) -> Hashable:
        return evidence.shape[1]

    def scores(self, pairs: Sequence[EvidencePair], scenes: np.ndarray, seed: int) -> np.ndarray:
        from stegra.research.steganalysis import classifier

        return classifier.cross_validated_scores(pairs, scenes, seed)
