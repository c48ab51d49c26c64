"""What a worker does with one cover."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from stegra import carriers
from stegra.api import comparing
from stegra.container.capacity import nominal_bytes
from stegra.errors import ImageError
from stegra.imaging import files
from stegra.imaging.cover import Cover
from stegra.research.covers import Preparation
from stegra.research.evaluation import pairs
from stegra.research.evaluation.detecting import COVER, STEGO, Extractor
from stegra.research.evaluation.message_arms import Arm, Embedding
from stegra.research.evaluation.trials import Outcome
from stegra.research.reward import DETECTOR, reward
from stegra.research.sample import Sample

if TYPE_CHECKING:
    from stegra.nets.xunet import XuNet


@dataclass(frozen=True)
class Measuring:
    """What is measured of one cover and its stego images. Every figure is of the finished file."""

    preparation: Preparation
    extractor: Extractor
    keeps_files: bool
    lpips: bool
    score: bool
    of_limit: bool

    @property
    def recipe(self) -> str:
        return ascii(
            (self.preparation, self.extractor.fingerprint, self.keeps_files, self.lpips, self.score, self.of_limit)
        )

    def cover(self, contents: list[bytes], random: Random) -> Outcome:
        return Outcome(arrays=self._arrays(COVER, _prepared(contents[0], self.preparation).file.data))

    def embedding(self, arm: Arm, rate: float, contents: list[bytes], random: Random) -> Outcome:
        """The message's own bytes make the rate, and the envelope comes on top."""
        prepared = _prepared(contents[0], self.preparation)
        cover = arm.own_cover(contents[0], prepared, self.preparation)
        size = max(int(rate * arm.limit(cover)), 1) if self.of_limit else nominal_bytes(carriers.of(cover.file), rate)
        secret = random.randbytes(size)
        outcome = self._stego(cover, arm.embed(cover, secret, random))
        if cover.file.data == prepared.file.data:
            return outcome
        return Outcome(outcome.figures, outcome.arrays | self._arrays(COVER, cover.file.data))

    def made_elsewhere(self, contents: list[bytes], random: Random) -> Outcome:
        cover = _prepared(contents[0], self.preparation)
        stego = self.preparation(contents[1])
        if (cover.file.format == "jpeg") != (stego.file.format == "jpeg"):
            raise ImageError("only one of the pair is a JPEG")
        return self._stego(cover, Embedding(stego.file.data))

    def _stego(self, cover: Cover, embedding: Embedding) -> Outcome:
        before, after = comparing.alike(cover.file.data, embedding.data)
        figures = embedding.figures | comparing.measure(before, after, self.lpips).figures()
        if self.score:
            figures["belief"] = 1 / (1 + math.exp(-max(_xunet().score(after), -700)))
            figures["score"] = reward(figures["psnr"], figures["ssim"], figures["belief"])
        return Outcome(figures, self._arrays(STEGO, embedding.data))

    def _arrays(self, side: str, data: bytes) -> dict[str, np.ndarray]:
        arrays = self.extractor(side, Sample.of_file(files.read(data, files.kind_of(data).format)))
        return arrays | pairs.kept(side, data) if self.keeps_files else arrays


@lru_cache(maxsize=1)
def _prepared(data: bytes, preparation: Preparation) -> Cover:
    return preparation(data)


@cache
def _xunet() -> "XuNet":
    from stegra.nets.devices import best_device
    from stegra.nets.xunet import XuNet

    return XuNet.load(DETECTOR).to(best_device())
