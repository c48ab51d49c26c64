"""Train each detector afresh on one method's own output, and test it on scenes that it never saw."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from stegra.imaging.cover import read
from stegra.research.steganalysis import classifier, features
from stegra.support.checkpoints import Checkpoint

_XUNET_STEPS = 300  # for each of two folds, on top of the shipped weights
_XUNET_SIDE = 512


def accuracies(
    detector: str, pairs: Sequence[tuple[Checkpoint, Checkpoint]], scenes: Sequence[str], seed: int
) -> dict[int, float]:
    """For each (cover, stego) pair, by its index: 0, ½ or 1. A kind of file with too few scenes is left out."""
    kinds: dict[object, list[int]] = defaultdict(list)
    for index, (cover, _) in enumerate(pairs):
        kinds[cover.facts["format"] == "jpeg", len(cover.arrays.get(detector, ()))].append(index)
    found: dict[int, float] = {}
    for members in kinds.values():
        names = np.array([scenes[index] for index in members])
        if len(set(names)) < classifier.FEWEST_SCENES:
            continue
        if detector == "xunet":
            scores = _xunet_scores([_planes(*pairs[index]) for index in members], names, seed)
        else:
            scores = classifier.cross_validated_scores(
                np.array([[one.arrays[detector] for one in pairs[i]] for i in members]), names, seed
            )
        found |= zip(members, classifier.correct(scores).tolist(), strict=True)
    return found


def _planes(cover: Checkpoint, stego: Checkpoint) -> np.ndarray:
    """The first channel of both, and of a large image its middle."""
    files = [read(one.arrays["file"].tobytes(), cover.facts["format"]) for one in (cover, stego)]
    both = np.stack([features.planes(file)[0].values for file in files])
    top, left = (max(side - _XUNET_SIDE, 0) // 16 * 8 for side in both.shape[1:])
    return both[:, top : top + _XUNET_SIDE, left : left + _XUNET_SIDE].copy()


def _xunet_scores(pairs: list[np.ndarray], scenes: np.ndarray, seed: int) -> np.ndarray:
    """The threshold is the median of the training half's scores."""
    from stegra.nets.xunet import XuNet
    from stegra.research.training.xunet import adapted

    scores = np.empty((len(pairs), 2))
    for training, test in classifier.folds(scenes, 2, seed):
        model = adapted(XuNet.load(), [pairs[index] for index in training], min(_XUNET_STEPS, 2 * len(training)), seed)
        every = np.array([[model.score(image[..., None]) for image in pair] for pair in pairs])
        scores[test] = every[test] - np.median(every[training])
    return scores
