"""Gather what the detectors need of each image, and have them score one method's pairs."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

import numpy as np

from stegra.errors import InputError
from stegra.research.evaluation import fingerprints
from stegra.research.evaluation.findings import Condition, Detection
from stegra.research.sample import Sample
from stegra.research.steganalysis.base import FEWEST_SCENES, Detector, Evidence

Arrays = Mapping[str, np.ndarray]

COVER, STEGO = "cover", "stego"


@dataclass(frozen=True)
class Extractor:
    """Computes each detector's features of an image. It goes to the workers, which need no classifier."""

    evidence: dict[str, Evidence]
    fingerprint: str

    @classmethod
    def of(cls, detectors: Sequence[Detector], probes: Sequence[Sample]) -> "Extractor":
        def probe(function: Evidence, sample: Sample) -> list[np.ndarray]:
            return [function(sample)]

        evidence = {detector.name: detector.evidence for detector in detectors}
        prints = {
            name: fingerprints.of_function(function, [partial(probe, function, sample) for sample in probes])
            + getattr(function, "__qualname__", "")
            for name, function in evidence.items()
        }
        return cls(evidence, ascii(prints))

    def __call__(self, side: str, sample: Sample) -> dict[str, np.ndarray]:
        arrays = {f"{side} is a JPEG": np.array(sample.is_jpeg)}
        for name, function in self.evidence.items():
            arrays[f"{side} {name}"] = found = np.asarray(function(sample), np.float32)
            if not np.isfinite(found).all():
                raise InputError(f"{name} gave features that are not finite")
        return arrays


@dataclass(frozen=True)
class Pair:
    image: str
    arrays: Arrays
    """The features of both sides."""

    @property
    def scene(self) -> str:
        """Images whose names differ only in folder or suffix show one scene."""
        return PurePath(self.image).stem


def detections(
    detectors: Sequence[Detector], condition: Condition, pairs: list[Pair], seed: int
) -> Iterator[Detection]:
    """Each detector is trained afresh on each kind of image. A kind with too few scenes is left out."""
    for detector in detectors:
        yield from _detection(detector, condition, _kinds(detector, pairs), seed)


def controls(detectors: Sequence[Detector], condition: Condition, covers: list[Pair], seed: int) -> Iterator[Detection]:
    """With nothing embedded: half of the scenes, drawn at random, are called stego.

    A detector that beats guessing here has seen its test images. Against itself, a cover would always score one half.
    """
    for detector in detectors:
        kinds = []
        for members in _kinds(detector, covers):
            scenes = list({cover.scene: cover for cover in members}.values())
            drawn = [scenes[index] for index in np.random.default_rng(seed).permutation(len(scenes))]
            stego = f"{STEGO} {detector.name}"
            halves = zip(drawn[::2], drawn[1::2], strict=False)
            kinds.append([Pair(one.image, {**one.arrays, stego: other.arrays[stego]}) for one, other in halves])
        yield from _detection(detector, condition, kinds, seed)


def _kinds(detector: Detector, pairs: list[Pair]) -> list[list[Pair]]:
    kinds: dict[Hashable, list[Pair]] = defaultdict(list)
    for pair in pairs:
        cover, stego = (detector.kind(pair.arrays[f"{side} {detector.name}"]) for side in (COVER, STEGO))
        if cover == stego:
            kinds[bool(pair.arrays[f"{STEGO} is a JPEG"]), stego].append(pair)
    return list(kinds.values())


def _detection(detector: Detector, condition: Condition, kinds: list[list[Pair]], seed: int) -> Iterator[Detection]:
    images, scores = [], []
    for members in kinds:
        scenes = np.array([pair.scene for pair in members])
        if len(set(scenes)) >= FEWEST_SCENES:
            evidence = [
                (one.arrays[f"{COVER} {detector.name}"], one.arrays[f"{STEGO} {detector.name}"]) for one in members
            ]
            images += [pair.image for pair in members]
            scores.append(detector.scores(evidence, scenes, seed))
    if images:
        yield Detection(condition, detector.name, images, np.concatenate(scores))
