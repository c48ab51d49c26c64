"""A detector that is a torch module."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stegra.research.sample import Sample
from stegra.research.steganalysis import features
from stegra.research.steganalysis.base import Detector, Evidence, EvidencePair
from stegra.support import extras

_STEPS = 300
_SIDE = 512


def first_channel(sample: Sample) -> np.ndarray:
    """On 0–255 for an 8-bit image. Of a large one, the middle, cut along the JPEG grid."""
    plane = sample.planes()[0][0]
    features.check_size(plane)
    top, left = (max(side - _SIDE, 0) // 16 * 8 for side in plane.values.shape)
    middle = plane.values[top : top + _SIDE, left : left + _SIDE]
    return middle + 128 if sample.is_jpeg else middle


@dataclass(frozen=True, eq=False)
class NetworkDetector(Detector):
    """A module from float32 [batch, 1, height, width] to the log-odds of stego, or to logits (cover, stego).

    A copy is trained for `steps` on each half of the scenes, and scores the other half. With 0 it is used as it is.
    """

    module: Any
    steps: int = _STEPS
    name: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or type(self.module).__name__)

    @property
    def evidence(self) -> Evidence:
        return first_channel

    @property
    def description(self) -> str:
        training = f"trained on for {self.steps:,} steps on each of two folds" if self.steps else "as it was given"
        return f"the network {type(self.module).__name__}, {training}"

    def scores(self, pairs: Sequence[EvidencePair], scenes: np.ndarray, seed: int) -> np.ndarray:
        from stegra.research.training import fine_tuning

        return fine_tuning.cross_validated_scores(self.module, pairs, scenes, lambda count: self.steps, seed)


@dataclass(frozen=True)
class XuNetDetector(Detector):
    weights: Path | None = None
    name: str = "xunet"

    @property
    def evidence(self) -> Evidence:
        return first_channel

    @property
    def description(self) -> str:
        start = self.weights.name if self.weights else "the shipped weights"
        return f"Xu-Net from {start}, trained on for up to {_STEPS} steps on each of two folds"

    def variant(self, text: str) -> "XuNetDetector":
        detector = XuNetDetector(Path(text), f"xunet:{text}")
        detector._module()  # a wrong file is refused before any embedding
        return detector

    def scores(self, pairs: Sequence[EvidencePair], scenes: np.ndarray, seed: int) -> np.ndarray:
        from stegra.research.training import fine_tuning

        return fine_tuning.cross_validated_scores(
            self._module(), pairs, scenes, lambda count: min(_STEPS, 2 * count), seed
        )

    def _module(self) -> Any:
        extras.require("neural", "Xu-Net")
        from stegra.nets.xunet import XuNet

        return XuNet.load(self.weights)


XUNET = XuNetDetector()
