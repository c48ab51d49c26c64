"""Xu-Net: Xu, Wu and Shi, "Structural design of convolutional neural networks for steganalysis", IEEE SPL, 2016."""

import os

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stegra.imaging.planes import KV
from stegra.nets import from_arrays, in_half_precision
from stegra.nets.devices import full_precision
from stegra.support.checkpoints import Checkpoint

_GROUPS = ((1, 8, 5), (8, 16, 5), (16, 32, 1), (32, 64, 1), (64, 128, 1))  # channels in, channels out, kernel


class XuNet(nn.Module):
    high_pass: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("high_pass", torch.tensor(KV / 12, dtype=torch.float32)[None, None], persistent=False)
        self.convolutions = nn.ModuleList(nn.Conv2d(i, o, k, padding=k // 2, bias=False) for i, o, k in _GROUPS)
        self.norms = nn.ModuleList(nn.BatchNorm2d(outputs) for _, outputs, _ in _GROUPS)
        self.classes = nn.Linear(128, 2)

    def forward(self, images: Tensor) -> Tensor:
        """Grey images [batch, 1, height, width] on 0–255 -> the log-odds of stego [batch]."""
        with full_precision(images):
            x = functional.conv2d(functional.pad(images.float() - 128, (2, 2, 2, 2), "reflect"), self.high_pass)
        for index, (convolution, norm) in enumerate(zip(self.convolutions, self.norms, strict=True)):
            x = convolution(x).contiguous(memory_format=torch.channels_last)
            x = norm(x.abs() if index == 0 else x)
            x = x.tanh() if index < 2 else x.relu()
            x = functional.avg_pool2d(x, 5, stride=2, padding=2) if index < 4 else x.mean((2, 3))
        cover, stego = self.classes(x).unbind(1)
        return stego - cover

    @torch.no_grad()
    def score(self, image: np.ndarray) -> float:
        """The log-odds for one image [height, width, channels], averaged over its channels."""
        return float(self.eval()(torch.tensor(image.transpose(2, 0, 1)[:, None], device=self.high_pass.device)).mean())

    def checkpoint(self) -> Checkpoint:
        return Checkpoint("xunet", in_half_precision(self), {})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "XuNet":
        model = cls()
        from_arrays(model, Checkpoint.load(path, "xunet").arrays)
        return model.eval()
