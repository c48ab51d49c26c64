"""Train a detector's network on pairs of a cover and its stego image."""

import copy
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stegra.errors import InputError
from stegra.research.steganalysis import classifier
from stegra.research.training.run import anneal
from stegra.research.training.settings import XuNetSettings

Pair = Sequence[np.ndarray] | np.ndarray
"""A cover and its stego image, each [height, width]."""

_LEARNING_RATE = 1e-3


def cross_validated_scores(
    start: nn.Module, pairs: Sequence[Pair], scenes: np.ndarray, steps_for: Callable[[int], int], seed: int
) -> np.ndarray:
    """[pairs, (cover, stego)]. The threshold is the median of the training half's scores.

    `steps_for` gives the length of the training from the number of its pairs.
    """
    scores = np.empty((len(pairs), 2))
    for training, test in classifier.folds(scenes, 2, seed):
        model = _fine_tuned(start, [pairs[index] for index in training], steps_for(len(training)), seed).eval()
        with torch.no_grad():
            every = np.array([[float(_log_odds(model, torch.tensor(image[None]))) for image in pair] for pair in pairs])
        scores[test] = every[test] - np.median(every[training])
    return scores


def optimiser_for(model: nn.Module, peak: float) -> torch.optim.Optimizer:
    return torch.optim.AdamW([{"params": list(model.parameters()), "peak": peak}], fused=True)


def loss_and_accuracy(model: nn.Module, batch: Tensor) -> tuple[Tensor, Tensor]:
    odds = _log_odds(model.train(), batch.flatten(0, 1)).view(-1, 2)
    signed = odds * torch.tensor([-1, 1], device=odds.device)
    return functional.softplus(-signed).mean(), (signed > 0).float().mean()


def batch_of(pairs: Sequence[Pair], count: int, side: int, random: np.random.Generator) -> Tensor:
    """[count, (cover, stego), side, side]. A cover stays beside its stego: they differ in the changes alone."""
    crops = []
    for index in random.integers(len(pairs), size=count):
        top, left = (8 * random.integers((length - side) // 8 + 1) for length in _shared_shape(pairs[index]))
        crop = np.stack([image[top : top + side, left : left + side] for image in pairs[index]])
        crop = np.rot90(crop, int(random.integers(4)), (1, 2))
        crops.append(crop[..., ::-1] if random.random() < 0.5 else crop)
    return torch.from_numpy(np.stack(crops))


def _shared_shape(pair: Pair) -> np.ndarray:
    """The control pairs two different photos."""
    return np.minimum(pair[0].shape, pair[1].shape)


def _fine_tuned(start: nn.Module, pairs: Sequence[Pair], steps: int, seed: int) -> nn.Module:
    model = copy.deepcopy(start)
    if not steps or not any(parameter.requires_grad for parameter in model.parameters()):
        return model
    random = np.random.default_rng(seed)
    optimiser = optimiser_for(model, _LEARNING_RATE)
    side = min(XuNetSettings.crop, *(int(_shared_shape(pair).min()) for pair in pairs))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        for step in range(steps):
            anneal(optimiser, step, steps)
            optimiser.zero_grad()
            loss_and_accuracy(model, batch_of(pairs, XuNetSettings.pairs, side, random))[0].backward()
            optimiser.step()
    return model


def _log_odds(model: nn.Module, images: Tensor) -> Tensor:
    """[batch, height, width] -> [batch]."""
    device = next((parameter.device for parameter in model.parameters()), images.device)
    outputs = model(images[:, None].to(device)).reshape(len(images), -1)
    if outputs.shape[1] > 2:
        raise InputError(f"a detector's network gives one or two numbers for an image, not {outputs.shape[1]}")
    return outputs[:, 0] if outputs.shape[1] == 1 else outputs[:, 1] - outputs[:, 0]
