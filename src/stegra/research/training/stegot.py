"""stegra train stegot"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from stegra.api import comparing
from stegra.nets.devices import full_precision
from stegra.nets.stegot import rounding
from stegra.nets.stegot.blocks import group, ungroup
from stegra.nets.stegot.model import PATCH, StegOT
from stegra.nets.stegot.published import Published
from stegra.nets.stegot.scramble import Scramble
from stegra.nets.stegot.shortcut import WithShortcut
from stegra.research.training.gallery import Gallery
from stegra.research.training.photos import Photos
from stegra.research.training.run import Run, anneal
from stegra.research.training.settings import StegOTSettings
from stegra.support.checkpoints import Checkpoint

_EPSILON = 1e-3
_EXAMINED = 4  # pairs
_VIEWS_FOR_THE_BASIS = 300


class RoundTrip(nn.Module):
    """Hiding, saving and revealing a batch, without leaving the device."""

    def __init__(self, model: StegOT) -> None:
        super().__init__()
        self.model = model

    def forward(self, cover: Tensor, secret: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The stego images, the recovered secrets, and the loss of transport (eq. 5)."""
        model = self.model
        payload, hider_latent = model.payload(cover, secret)
        with full_precision(cover):
            sent = payload.flatten(1, 2)
            scramble = Scramble.drawn(sent) if model.has_shortcut else Scramble.none(sent)
            exact = model.filled(cover.flatten(1, 2), scramble.put(sent, torch.empty_like(sent)))
            stego = exact + rounding.simulated_errors(model.rounding_metric(sent), sent.shape[1])
            received = scramble.take(model.read(stego))
        recovered, revealer_latent = model.restore(received.view(payload.shape))
        transport = cover.new_zeros(())
        for unet, latent in ((model.hider, hider_latent), (model.revealer, revealer_latent)):
            if unet.mcot and latent is not None:
                transport = transport + unet.mcot.loss(latent)
        return stego.view(cover.shape), recovered, transport


def train(folder: Path, out: Path, settings: StegOTSettings) -> Checkpoint:
    photos = Photos(folder)
    run = Run(settings, out)
    gallery = Gallery(photos, settings.photos, run.device, np.random.default_rng(settings.seed))
    examined = _pairs(gallery, _EXAMINED)
    model = _first_model(settings, run, gallery)
    round_trip = run.prepare(RoundTrip(model))
    optimiser = _optimiser(model, settings.learning_rate)

    for step, _ in run.steps(
        settings.steps, model, optimiser, weights=model.checkpoint, examine=lambda: _quality(model, *examined)
    ):
        anneal(optimiser, step, run.total)
        cover, secret = _pairs(gallery, settings.batch)
        stego, recovered, transport = round_trip(cover, secret)
        hiding = charbonnier(stego - cover, model.colour_metric)  # eq. 1
        revealing = charbonnier(recovered - secret, model.colour_metric)  # eq. 2
        run.descend(hiding + settings.secret_weight * revealing + transport, optimiser, clip=2)  # eq. 6
        run.log(hiding_loss=hiding, revealing_loss=revealing, transport_loss=transport)
    return run.finish(model.checkpoint())


def charbonnier(error: Tensor, colour_metric: Tensor) -> Tensor:
    colours = error.reshape(len(error), -1, 3)
    squares = ((colours.transpose(1, 2) @ colours) * colour_metric).sum((1, 2)) / error[0].numel()
    return (squares + _EPSILON**2).sqrt().mean()


def _first_model(settings: StegOTSettings, run: Run, gallery: Gallery) -> StegOT:
    """From a cold start the secret collapses, so a shortcut starts as the closed form."""
    if not settings.shortcut:
        return Published(settings.preset, settings.mcot)
    if saved := run.saved_model():
        return WithShortcut.shaped_like(saved, settings.preset, settings.mcot)
    model = WithShortcut(settings.preset, settings.mcot)
    views = min(_VIEWS_FOR_THE_BASIS, 8 * len(gallery))
    model.start_from(torch.cat([group(gallery.views(1), 8).view(-1, PATCH) for _ in range(views)]))
    return model


def _optimiser(model: StegOT, rate: float) -> torch.optim.Optimizer:
    groups = [{"params": [*model.hider.parameters(), *model.revealer.parameters()], "peak": rate}]
    if closed_form := list(model.parameters(recurse=False)):
        groups.append({"params": closed_form, "peak": 3 * rate, "weight_decay": 0})
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def _pairs(gallery: Gallery, count: int) -> tuple[Tensor, ...]:
    """Covers and secrets, as patches."""
    return group(gallery.views(2 * count), 8).chunk(2)


@torch.no_grad()
def _quality(model: StegOT, covers: Tensor, secrets: Tensor) -> dict[str, float]:
    """Of a few fixed pairs of the training photos: the curves of the paper's Fig. 4."""
    stegos, recovered, _ = RoundTrip(model)(covers, secrets)
    figures = {}
    for side, batches in (("stego", (covers, stegos)), ("secret", (secrets, recovered))):
        before, after = (ungroup(batch, 8).clamp(0, 255).cpu().numpy() for batch in batches)
        measured = [comparing.measure(*pair) for pair in zip(before, after, strict=True)]
        figures[f"{side}_psnr"] = float(np.mean([one.psnr_y for one in measured]))
        figures[f"{side}_ssim"] = float(np.mean([one.ssim for one in measured]))
    return figures
