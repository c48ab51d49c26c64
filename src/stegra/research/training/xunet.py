"""stegra train xunet"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stegra.container.capacity import nominal_bytes
from stegra.errors import InputError
from stegra.methods import registry
from stegra.nets.xunet import XuNet
from stegra.research.covers import Preparation
from stegra.research.training import embedding
from stegra.research.training.photos import Photos, grey_view
from stegra.research.training.run import Run, anneal
from stegra.research.training.settings import XuNetSettings
from stegra.support.checkpoints import Checkpoint

_KEPT = 512  # pairs; each step embeds one or two new ones, and crops its batch from all
_ADAPTING_RATE = 1e-3


def train(folder: Path, out: Path, settings: XuNetSettings) -> Checkpoint:
    photos, run = Photos(folder), Run(settings, out)
    model = XuNet().to(run.device)
    optimiser = _optimiser(model, settings.learning_rate)
    pairs: list[np.ndarray] = []
    for step, random in run.steps(settings.steps, model, optimiser):
        anneal(optimiser, step, settings.steps)
        rate = float(np.interp(step, [0, settings.steps / 2], [max(settings.first_rate, settings.rate), settings.rate]))
        fresh = max(settings.pairs // 8, 4 * settings.pairs - len(pairs), 1)
        pairs = [*pairs[-_KEPT:], *(_pair(photos, settings, rate, random) for _ in range(fresh))]
        loss, accuracy = _loss(model, _batch(pairs, settings.pairs, settings.crop, random).to(run.device))
        run.descend(loss, optimiser)
        run.log(loss=loss, accuracy=accuracy, rate=rate)
    run.average([buffer for buffer in model.norms.buffers() if buffer.is_floating_point()])
    return run.finish(model.checkpoint())


def adapted(start: XuNet, pairs: Sequence[np.ndarray], steps: int, seed: int) -> XuNet:
    """Go on training on fixed pairs [(cover, stego), height, width], for a detector that knows one method's output."""
    random, optimiser = np.random.default_rng(seed), _optimiser(start, _ADAPTING_RATE)
    side = min(XuNetSettings.crop, *(min(pair.shape[1:]) for pair in pairs))
    for step in range(steps):
        anneal(optimiser, step, steps)
        optimiser.zero_grad()
        _loss(start, _batch(pairs, XuNetSettings.pairs, side, random))[0].backward()
        optimiser.step()
    return start


def _optimiser(model: XuNet, peak: float) -> torch.optim.Optimizer:
    return torch.optim.AdamW([{"params": list(model.parameters()), "peak": peak}], fused=True)


def _loss(model: XuNet, batch: Tensor) -> tuple[Tensor, Tensor]:
    odds = model.train()(batch.flatten(0, 1)).view(-1, 2)
    signed = odds * torch.tensor([-1, 1], device=odds.device)
    return functional.softplus(-signed).mean(), (signed > 0).float().mean()


def _pair(photos: Photos, settings: XuNetSettings, rate: float, random: np.random.Generator) -> np.ndarray:
    for _ in range(20):
        cover = Preparation(quality=settings.quality or None).of_pixels(grey_view(photos.draw(random), random))
        method = registry.choose(cover, settings.method)
        size = nominal_bytes(cover.file, rate)
        if stego := embedding.embedded(method.carrier, method.plans(8 * size), size, random):
            return np.stack([embedding.plane(method.carrier, method.carrier.numbers).values, stego.values])
    raise InputError(f"{settings.method} cannot embed at a rate of {rate:g}", "lower --first-rate and --rate")


def _batch(pairs: Sequence[np.ndarray], count: int, side: int, random: np.random.Generator) -> Tensor:
    """[count, (cover, stego), side, side]. A cover stays beside its stego: they differ in the changes alone."""
    crops = []
    for index in random.integers(len(pairs), size=count):
        top, left = (8 * random.integers((length - side) // 8 + 1) for length in pairs[index].shape[1:])
        crop = np.rot90(pairs[index][:, top : top + side, left : left + side], int(random.integers(4)), (1, 2))
        crops.append(crop[..., ::-1] if random.random() < 0.5 else crop)
    return torch.from_numpy(np.stack(crops))
