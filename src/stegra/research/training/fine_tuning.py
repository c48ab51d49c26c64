"""Train a detector's network on pairs of a cover and its stego image."""

import copy
from collections.abc import Callable, Sequence
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stegra.errors import InputError
from stegra.nets.devices import best_device, mixed_precision
from stegra.research.steganalysis import classifier
from stegra.research.training.run import anneal
from stegra.research.training.settings import XuNetSettings

Pair = Sequence[Tensor] | Tensor
"""A cover and its stego image, each [channels, height, width], on the device that trains."""

_FINE_RATE, _FRESH_RATE = 1e-3, 4e-3
_FIRST_GAIN = 4
_FRESH_CROP = 64  # a fresh network gains more from four times the steps than from larger crops


def cross_validated_scores(
    start: nn.Module,
    pairs: Sequence[Sequence[np.ndarray]],
    scenes: np.ndarray,
    steps: int,
    seed: int,
    is_fresh: bool = False,
) -> np.ndarray:
    """[pairs, (cover, stego)]. The threshold is the median of the training half's scores.

    A fresh network would take long to find so faint a signal. It first sees the changes several times as large.
    """
    device = best_device()
    images = [[torch.tensor(image, device=device) for image in pair] for pair in pairs]
    scores = np.empty((len(pairs), 2))
    for training, test in classifier.folds(scenes, 2, seed):
        model = _trained(start, [images[index] for index in training], steps, seed, is_fresh).eval()
        with torch.no_grad():
            every = np.array([[float(_log_odds(model, image[None])) for image in pair] for pair in images])
        scores[test] = every[test] - np.median(every[training])
    return scores


def seeded(make: Callable[[], nn.Module], seed: int) -> nn.Module:
    """A network whose random weights depend on the seed alone."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return make()


def optimiser_for(model: nn.Module, peak: float) -> torch.optim.Optimizer:
    return torch.optim.AdamW([{"params": list(model.parameters()), "peak": peak}], fused=True)


def loss_and_accuracy(model: nn.Module, batch: Tensor) -> tuple[Tensor, Tensor]:
    odds = _log_odds(model.train(), batch.flatten(0, 1)).view(-1, 2)
    signed = odds * torch.tensor([-1, 1], device=odds.device)
    return functional.softplus(-signed).mean(), (signed > 0).float().mean()


def batch_of(pairs: Sequence[Pair], count: int, side: int, random: np.random.Generator) -> Tensor:
    """[count, (cover, stego), channels, side, side]. A cover stays beside its stego, to show the changes."""
    crops = []
    for index in random.integers(len(pairs), size=count):
        top, left = (8 * random.integers((length - side) // 8 + 1) for length in _shared_shape(pairs[index]))
        crop = torch.stack([image[:, top : top + side, left : left + side] for image in pairs[index]])
        crop = crop.rot90(int(random.integers(4)), (2, 3))
        crops.append(crop.flip(3) if random.random() < 0.5 else crop)
    return torch.stack(crops)


def _shared_shape(pair: Pair) -> np.ndarray:
    """The control pairs two different photos."""
    return np.minimum(pair[0].shape[1:], pair[1].shape[1:])


def _trained(start: nn.Module, pairs: Sequence[Pair], steps: int, seed: int, is_fresh: bool) -> nn.Module:
    device = pairs[0][0].device
    model = copy.deepcopy(start).to(device)
    if not steps or not any(parameter.requires_grad for parameter in model.parameters()):
        return model
    random = np.random.default_rng(seed)
    optimiser = optimiser_for(model, _FRESH_RATE if is_fresh else _FINE_RATE)
    side = min(_FRESH_CROP if is_fresh else XuNetSettings.crop, *(int(_shared_shape(pair).min()) for pair in pairs))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        for step in range(steps):
            anneal(optimiser, step, steps)
            optimiser.zero_grad()
            batch = batch_of(pairs, XuNetSettings.pairs, side, random)
            if is_fresh:
                batch[:, 1] = batch[:, 0].lerp(batch[:, 1], _FIRST_GAIN ** max(1 - 2 * step / steps, 0))
            with mixed_precision(device) if is_fresh else nullcontext():  # a user's network may not allow for it
                loss = loss_and_accuracy(model, batch)[0]
            loss.backward()
            optimiser.step()
    return model


def _log_odds(model: nn.Module, images: Tensor) -> Tensor:
    """[batch, channels, height, width] -> [batch]."""
    outputs = model(images).float().reshape(len(images), -1)
    if outputs.shape[1] > 2:
        raise InputError(f"a detector's network gives one or two numbers for an image, not {outputs.shape[1]}")
    return outputs[:, 0] if outputs.shape[1] == 1 else outputs[:, 1] - outputs[:, 0]
