"""Detectors that are torch modules."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from stegra.errors import InputError
from stegra.research.sample import Sample
from stegra.research.steganalysis import features
from stegra.research.steganalysis.base import Detector, Evidence, EvidencePair
from stegra.support import extras

_STEPS = 300
_FRESH_STEPS = 3000
_SIDE = 512
_WIDEST = 1024


def first_channel(sample: Sample) -> np.ndarray:
    """[1, height, width], on 0–255 for an 8-bit image. Of a large one, the middle."""
    plane = sample.planes()[0][0]
    features.check_size(plane)
    return _middle(plane.values[None], _SIDE) + (128 if sample.is_jpeg else 0)


def every_channel(sample: Sample) -> np.ndarray:
    """Likewise [channels, height, width]. A JPEG's are luma and chroma, with each sample of chroma repeated."""
    first, *others = (plane for group in sample.planes() for plane in group)
    features.check_size(first)
    channels = [first.values]
    for plane in others:
        down, across = (-(-own // other) for own, other in zip(first.shape, plane.shape, strict=True))
        channels.append(plane.values.repeat(down, 0).repeat(across, 1)[: first.shape[0], : first.shape[1]])
    return _middle(np.stack(channels), _WIDEST) + (128 if sample.is_jpeg else 0)


def _middle(channels: np.ndarray, side: int) -> np.ndarray:
    """Cut along the JPEG grid."""
    top, left = (max(length - side, 0) // 32 * 16 for length in channels.shape[1:])
    return channels[:, top : top + side, left : left + side]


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

    def trained_for(self, steps: int) -> "NetworkDetector":
        return replace(self, steps=steps)

    @property
    def evidence(self) -> Evidence:
        return first_channel

    @property
    def description(self) -> str:
        training = f"trained on for {self.steps:,} steps on each of two folds" if self.steps else "as it was given"
        return f"the network {type(self.module).__name__}, {training}"

    def scores(self, pairs: Sequence[EvidencePair], scenes: np.ndarray, seed: int) -> np.ndarray:
        from stegra.research.training import fine_tuning

        return fine_tuning.cross_validated_scores(self.module, pairs, scenes, self.steps, seed)


@dataclass(frozen=True)
class BuiltInNetwork(Detector):
    """Trained from random weights on each method, for equally long. Earlier training would favour one method."""

    name: str
    steps: int = _FRESH_STEPS

    def trained_for(self, steps: int) -> "BuiltInNetwork":
        return replace(self, steps=steps)

    def scores(self, pairs: Sequence[EvidencePair], scenes: np.ndarray, seed: int) -> np.ndarray:
        from stegra.research.training import fine_tuning

        module = fine_tuning.seeded(partial(self._module, channels=len(pairs[0][0])), seed)
        return fine_tuning.cross_validated_scores(module, pairs, scenes, self.steps, seed, is_fresh=True)

    @abstractmethod
    def _module(self, channels: int) -> Any:
        pass


@dataclass(frozen=True)
class XuNetDetector(BuiltInNetwork):
    @property
    def evidence(self) -> Evidence:
        return first_channel

    @property
    def description(self) -> str:
        return f"Xu-Net on the first channel, trained from random weights for {self.steps:,} steps on each of two folds"

    def variant(self, text: str) -> Detector:
        """Starting from a user's weights."""
        extras.require("neural", "Xu-Net")
        from stegra.nets.xunet import XuNet

        return NetworkDetector(XuNet.load(text), name=f"xunet:{text}")

    def _module(self, channels: int) -> Any:
        from stegra.nets.xunet import XuNet

        return XuNet()


@dataclass(frozen=True)
class SRNetDetector(BuiltInNetwork):
    width: int = 8

    @property
    def evidence(self) -> Evidence:
        return every_channel

    @property
    def description(self) -> str:
        return f"SRNet of width {self.width}, trained from random weights for {self.steps:,} steps on each of two folds"

    def kind(self, evidence: np.ndarray) -> Hashable:
        return len(evidence)

    def variant(self, text: str) -> Detector:
        if not text.isdecimal() or not 1 <= int(text) <= 64:
            raise InputError(f"srnet takes a width from 1 to 64, not {text!r}", "the paper's is srnet:16")
        return SRNetDetector(f"srnet:{text}", width=int(text))

    def _module(self, channels: int) -> Any:
        from stegra.nets.srnet import SRNet

        return SRNet(channels, self.width)


XUNET = XuNetDetector("xunet")
SRNET = SRNetDetector("srnet")
