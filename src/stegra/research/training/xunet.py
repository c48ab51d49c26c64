"""stegra train xunet"""

from pathlib import Path

import numpy as np
import torch

from stegra.container.capacity import nominal_bytes
from stegra.errors import InputError
from stegra.methods import registry
from stegra.methods.base import Method
from stegra.nets.xunet import XuNet
from stegra.research.covers import Preparation
from stegra.research.training import embedding, fine_tuning
from stegra.research.training.photos import Photos, grey_view
from stegra.research.training.run import Run, anneal
from stegra.research.training.settings import XuNetSettings
from stegra.support.checkpoints import Checkpoint

_KEPT = 512  # pairs; each step embeds one or two new ones, and crops its batch from all


def train(folder: Path, out: Path, settings: XuNetSettings) -> Checkpoint:
    method = registry.parse(settings.method)
    photos = Photos(folder)
    run = Run(settings, out)
    model = XuNet()
    prepared = run.prepare(model)
    optimiser = fine_tuning.optimiser_for(model, settings.learning_rate)
    pairs: list[torch.Tensor] = []

    def embed_more(step: int, random: np.random.Generator) -> float:
        rate = float(np.interp(step, [0, run.total / 2], [max(settings.first_rate, settings.rate), settings.rate]))
        fresh = max(settings.pairs // 8, 1) if step else 4 * settings.pairs
        made = [_pair(photos, method, settings, rate, random) for _ in range(fresh)]
        pairs[:] = [*pairs[-_KEPT:], *(torch.from_numpy(pair).to(run.device) for pair in made)]
        return rate

    for step, random in run.steps(settings.steps, model, optimiser, weights=model.checkpoint):
        if not pairs:  # a resumed run makes its recent pairs again, since they are too large to save
            for earlier in range(max(step - _KEPT, 0), step):
                embed_more(earlier, run.random(earlier))
        anneal(optimiser, step, run.total)
        rate = embed_more(step, random)
        batch = fine_tuning.batch_of(pairs, settings.pairs, settings.crop, random)
        loss, accuracy = fine_tuning.loss_and_accuracy(prepared, batch)
        run.descend(loss, optimiser)
        run.log(loss=loss, accuracy=accuracy, rate=rate)
    run.average([buffer for buffer in model.norms.buffers() if buffer.is_floating_point()])
    return run.finish(model.checkpoint())


def _pair(
    photos: Photos, method: Method, settings: XuNetSettings, rate: float, random: np.random.Generator
) -> np.ndarray:
    for _ in range(20):
        cover = Preparation(quality=settings.quality or None).of_pixels(grey_view(photos.draw(random), random))
        carrier = method.carrier(cover.file)
        size = nominal_bytes(carrier, rate)
        stego = embedding.embedded(carrier, method.plans(carrier, 8 * size), size, random)
        if stego is not None:
            return np.stack([carrier.first_plane(numbers).values[None] for numbers in (carrier.numbers, stego)])
    raise InputError(f"{settings.method} cannot embed at a rate of {rate:g}", "lower --first-rate and --rate")
