"""Photos kept on the training device, and fresh views of them made there."""

import math

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from stegra.nets.stegot.unet import TILE
from stegra.research.training.photos import Photos

_SIDE = 8 * TILE
_KEPT = 2 * _SIDE
_SPANS = (0.8, 2.5)  # of a view, in sides of the photo
_SATURATIONS = (0.8, 1.6)
_TURNED = 0.25


class Gallery:
    def __init__(self, photos: Photos, most: int, device: torch.device, random: np.random.Generator) -> None:
        """Each photo is squeezed to a square, as the StegOT paper's test images are."""
        squares = [
            np.asarray(photo.resize((_KEPT, _KEPT), Image.Resampling.BICUBIC)) for photo in photos.sample(most, random)
        ]
        self._photos = torch.from_numpy(np.stack(squares)).to(device)

    def __len__(self) -> int:
        return len(self._photos)

    def views(self, count: int) -> Tensor:
        """Whole numbers [count, 256, 256, 3], from torch's generator.

        The paper's augmentation is a crop, a flip and a rotation. Some views also span more than their photo, which is
        mirrored, and have stronger colours: few JPEG photos have as much colour detail as a shrunk original.
        """
        chosen = torch.randint(len(self._photos), (count,), device=self._photos.device)
        photos = self._photos[chosen].permute(0, 3, 1, 2).float()
        grid = functional.affine_grid(self._placements(count), list(photos.shape), align_corners=False)
        large = functional.grid_sample(photos, grid, padding_mode="reflection", align_corners=False)
        views = functional.interpolate(large, (_SIDE, _SIDE), mode="bicubic", antialias=True).permute(0, 2, 3, 1)
        grey = views.mean(-1, keepdim=True)
        saturation = self._log_uniform(_SATURATIONS, count, 1, 1, 1)
        return (grey + saturation * (views - grey)).round().clamp(0, 255).contiguous()

    def _placements(self, count: int) -> Tensor:
        """[count, 2, 3]: from a view's coordinates to its photo's, both on −1 … 1."""
        angle = self._uniform(count) * math.pi / 2 * (self._uniform(count) < _TURNED)
        rotation = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], -1).view(count, 2, 2)
        span = self._log_uniform(_SPANS, count, 1, 1)
        flips = torch.where(self._uniform(count, 1, 2) < 0.5, -1, 1)
        shift = (2 * self._uniform(count, 2, 1) - 1) * (1 - span)
        return torch.cat([rotation * span * flips, shift], -1)

    def _uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, device=self._photos.device)

    def _log_uniform(self, bounds: tuple[float, float], *shape: int) -> Tensor:
        return bounds[0] * (bounds[1] / bounds[0]) ** self._uniform(*shape)
