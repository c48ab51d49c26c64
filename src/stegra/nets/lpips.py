"""LPIPS with VGG-16: Zhang, Isola, Efros, Shechtman and Wang, "The unreasonable effectiveness of deep features as a
perceptual metric", CVPR 2018.

    d(a, b) = Σ_l mean_hw Σ_c w_lc (â_lc − b̂_lc)²,  where ^ scales each position's features to unit length
"""

import os
from functools import cache
from importlib.metadata import distribution
from itertools import product

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from stegra.errors import StegoError
from stegra.nets.devices import best_device

_BACKBONE = "timm/vgg16.tv_in1k"
_STAGES = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))  # the convolutions, by torchvision's numbers
_MEAN, _DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
_TILE = 1024


def backbone_path() -> str:
    """STEGRA_VGG16 may name a copy. Otherwise the file is downloaded once, 530 MB, into Hugging Face's cache."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    local = os.environ.get("STEGRA_VGG16") or try_to_load_from_cache(_BACKBONE, "model.safetensors")
    try:
        return local if isinstance(local, str) else hf_hub_download(_BACKBONE, "model.safetensors")
    except Exception as error:  # the hub's client raises many kinds
        raise StegoError(
            f"LPIPS needs VGG-16, and {_BACKBONE} could not be downloaded from huggingface.co",
            "set STEGRA_VGG16 to a copy of its model.safetensors, or go without LPIPS",
        ) from error


@cache
def _backbone() -> dict[str, Tensor]:
    with safe_open(backbone_path(), "pt", device=best_device().type) as file:
        return {name: file.get_tensor(name) for name in file.keys() if name.startswith("features.")}  # noqa: SIM118


@cache
def _heads() -> list[Tensor]:
    path = distribution("torchmetrics").locate_file("torchmetrics/functional/image/lpips_models/vgg.pth")
    heads = torch.load(str(path), map_location=best_device(), weights_only=True)
    return [heads[f"lin{stage}.model.1.weight"] for stage in range(len(_STAGES))]


@torch.no_grad()
def lpips(a: np.ndarray, b: np.ndarray) -> float:
    """Grey or RGB [height, width, channels] on 0–255. Past 1024 pixels a side, the mean over equal tiles."""
    if min(a.shape[:2]) < 16:
        return float("nan")
    rows, columns = (np.array_split(np.arange(side), -(-side // _TILE)) for side in a.shape[:2])
    return float(np.mean([_distance(np.stack([a[np.ix_(y, x)], b[np.ix_(y, x)]])) for y, x in product(rows, columns)]))


def _distance(pair: np.ndarray) -> float:
    backbone, heads = _backbone(), _heads()
    x = ((torch.from_numpy(pair).float() / 255 - _MEAN) / _DEVIATION).permute(0, 3, 1, 2).to(best_device())
    total = 0.0
    for stage, (layers, head) in enumerate(zip(_STAGES, heads, strict=True)):
        x = functional.max_pool2d(x, 2) if stage else x
        for layer in layers:
            x = functional.conv2d(
                x, backbone[f"features.{layer}.weight"], backbone[f"features.{layer}.bias"], padding=1
            ).relu_()
        unit = x / (x.square().sum(1, keepdim=True).sqrt() + 1e-10)
        total += float((head[0] * (unit[0] - unit[1]).square()).sum(0).mean())
    return total
