"""What every detector offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from stegra.errors import InputError
from stegra.research.sample import Sample

FEWEST_SCENES = 10

Evidence = Callable[[Sample], np.ndarray]
EvidencePair = tuple[np.ndarray, np.ndarray]
"""A cover's and its stego image's."""


class Detector(ABC):
    name: str

    @property
    @abstractmethod
    def evidence(self) -> Evidence:
        """What it needs of one image. This runs in the workers, and its result is kept."""

    @property
    @abstractmethod
    def description(self) -> str:
        """For the report."""

    @abstractmethod
    def scores(self, pairs: Sequence[EvidencePair], scenes: np.ndarray, seed: int) -> np.ndarray:
        """[pairs, (cover, stego)], positive for "stego". No pair is scored by what was trained on its scene."""

    def kind(self, evidence: np.ndarray) -> Hashable:
        """Only images of one kind can be judged together."""
        return None

    def trained_for(self, steps: int) -> "Detector":
        """A network takes so many steps on each fold. Other detectors are as they were."""
        return self

    def variant(self, text: str) -> "Detector":
        """What "name:text" stands for."""
        raise InputError(f"the detector {self.name} takes no weights")
