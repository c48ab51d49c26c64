"""stegra train stegot"""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from stegra.imaging.metrics import LUMA, psnr
from stegra.nets.stegot.blocks import group
from stegra.nets.stegot.model import COLOUR_METRIC, PATCH, Scramble, StegOT
from stegra.nets.stegot.unet import TILE
from stegra.research.training.photos import Photos, crop
from stegra.research.training.run import Run, anneal
from stegra.research.training.settings import StegOTSettings
from stegra.support.checkpoints import Checkpoint

_SIDE = 8 * TILE
_EPSILON = 1e-3


def train(folder: Path, out: Path, settings: StegOTSettings) -> Checkpoint:
    photos = Photos(folder)
    run = Run(settings, out)
    model = StegOT(settings.preset, settings.mcot)
    model.start_from(_batch(photos, 300, np.random.default_rng(settings.seed)).reshape(-1, PATCH))
    model.to(run.device)
    networks = [*model.hider.parameters(), *model.revealer.parameters()]
    groups = [
        {"params": networks, "peak": settings.learning_rate},
        {"params": [model.log_gains, model.response], "peak": 3 * settings.learning_rate, "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)

    for step, random in run.steps(settings.steps, model, optimiser):
        anneal(optimiser, step, settings.steps)
        cover, secret = _batch(photos, 2 * settings.batch, random).to(run.device).chunk(2)
        scramble = Scramble(random.bytes(32), TILE**2, TILE**2)

        payload, hider_latent = model.payload(cover, secret)
        pairs = zip(payload.flatten(1, 2), cover.flatten(1, 2), strict=True)
        stego = _rounded(model, torch.stack([model.place(one, under, scramble) for one, under in pairs]))
        received = torch.stack([scramble.take(slots) for slots in model.slots(stego)])
        recovered, revealer_latent = model.restore(received.view(payload.shape))

        stego = stego.view(cover.shape)
        hiding, revealing = _charbonnier(stego - cover), _charbonnier(recovered - secret)  # eq. 1 and 2
        loss = hiding + settings.secret_weight * revealing
        for unet, latent in ((model.hider, hider_latent), (model.revealer, revealer_latent)):
            if unet.mcot and latent is not None:
                loss = loss + (transport := unet.mcot.loss(latent))  # eq. 5 and 6
                run.log(transport=transport)
        run.descend(loss, optimiser, clip=2)
        run.log(stego_psnr=_luma_psnr(stego - cover), secret_psnr=_luma_psnr(recovered - secret))
    return run.finish(model.checkpoint())


def _rounded(model: StegOT, exact: Tensor) -> Tensor:
    """As the saved file will be, rounded and clipped. The gradient passes straight through."""
    whole = model.rounder()(exact.detach().reshape(-1, PATCH).cpu().numpy())
    return exact + (torch.from_numpy(whole).to(exact).view(exact.shape) - exact).detach()


def _charbonnier(error: Tensor) -> Tensor:
    colours = error.reshape(len(error), -1, 3)
    squares = ((colours.transpose(1, 2) @ colours) * COLOUR_METRIC.to(error.device)).sum((1, 2)) / error[0].numel()
    return (squares + _EPSILON**2).sqrt().mean()


@torch.no_grad()
def _luma_psnr(error: Tensor) -> float:
    return float(np.mean([psnr(np.square(one.reshape(-1, 3) @ LUMA).mean()) for one in error.cpu().numpy()]))


def _batch(photos: Photos, size: int, random: np.random.Generator) -> Tensor:
    """[size, TILE, TILE, 192]. Some are four photos shrunk further, as sharp as JPEG photos rarely are."""
    images = []
    for _ in range(size):
        across = 2 if random.random() < 0.25 else 1
        rows = [
            np.hstack([_view(photos.draw(random), _SIDE // across, random) for _ in range(across)])
            for _ in range(across)
        ]
        images.append(np.vstack(rows))
    return group(torch.from_numpy(np.stack(images)), 8).float()


def _view(photo: Image.Image, side: int, random: np.random.Generator) -> np.ndarray:
    """The paper's augmentation: a random crop, a flip and, where the photo has the pixels to spare, a rotation."""
    inscribed = int(min(photo.size) / np.sqrt(2))
    if inscribed > 1.5 * side and random.random() < 0.5:
        left, top = ((length - inscribed) // 2 for length in photo.size)
        photo = photo.rotate(random.uniform(0, 90), Image.Resampling.BICUBIC).crop(
            (left, top, left + inscribed, top + inscribed)
        )
    view = np.asarray(crop(photo, side, Image.Resampling.BILINEAR, random))
    return view[:, ::-1] if random.random() < 0.5 else view
