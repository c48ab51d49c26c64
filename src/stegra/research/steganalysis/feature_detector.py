"""A detector that classifies feature vectors."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stegra.research.sample import Sample
from stegra.research.steganalysis.base import Detector, Evidence, EvidencePair
from stegra.support.registry import name_of


@dataclass(frozen=True, eq=False)
class FeatureDetector(Detector):
    """A feature function and a scikit-learn estimator, which is fitted afresh in each of ten folds.

    Without an estimator, it is a linear ridge classifier whose ridge is chosen on the training scenes.
    """

    features: Callable[[Sample], ArrayLike]
    estimator: Any = None
    name: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or name_of(self.features))

    @property
    def evidence(self) -> Evidence:
        return self.features  # type: ignore[return-value]  # whoever keeps it makes it an array

    @property
    def description(self) -> str:
        classifier = "a ridge classifier" if self.estimator is None else " ".join(repr(self.estimator).split())
        return f"{name_of(self.features)}, with {classifier}, in ten folds"

    def kind(self, evidence: np.ndarray) -> Hashable:
        return evidence.size

    def scores(self, pairs: Sequence[EvidencePair], scenes: np.ndarray, seed: int) -> np.ndarray:
        from stegra.research.steganalysis import classifier

        vectors: np.ndarray = np.array(pairs).reshape(len(pairs), 2, -1)
        if self.estimator is None:
            return classifier.cross_validated_scores(vectors[:, :, None], scenes, seed)
        return classifier.scores_of_estimator(self.estimator, vectors, scenes, seed)
