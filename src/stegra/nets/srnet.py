"""SRNet: Boroumand, Chen and Fridrich, "Deep residual network for steganalysis of digital images", IEEE Trans. Inf.
Forensics Secur., 2019.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

from stegra.imaging.planes import KB
from stegra.nets.devices import full_precision


def _convolution(inputs: int, outputs: int, size: int = 3) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False), nn.BatchNorm2d(outputs))


def _two_convolutions(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(_convolution(inputs, outputs), nn.ReLU(inplace=True), _convolution(outputs, outputs))


class _Residual(nn.Module):
    def __init__(self, body: nn.Module, shortcut: nn.Module) -> None:
        super().__init__()
        self.body, self.shortcut = body, shortcut

    def forward(self, x: Tensor) -> Tensor:
        return self.body(x) + self.shortcut(x)


def _halving(inputs: int, outputs: int) -> _Residual:
    """The shortcut's stride is a layer of its own: oneDNN can crash on a narrow 1×1 convolution that has one."""
    return _Residual(
        nn.Sequential(_two_convolutions(inputs, outputs), nn.AvgPool2d(3, 2, 1)),
        nn.Sequential(nn.AvgPool2d(1, 2), _convolution(inputs, outputs, 1)),
    )


class SRNet(nn.Module):
    """`width` is that of the seven layers that do not pool: 16 in the paper.

    Unlike the paper's, it takes the KB residual of each channel and not the channel itself. Learning a high-pass filter
    from nothing takes the paper's network some hundred thousand steps.
    """

    high_pass: Tensor

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        taps = torch.tensor(KB / 4, dtype=torch.float32).expand(channels, 1, 3, 3)
        self.register_buffer("high_pass", taps.clone(), persistent=False)
        widths = [width, width, 4 * width, 8 * width, 16 * width]
        self.layers = nn.Sequential(
            _convolution(channels, 4 * width),
            nn.ReLU(inplace=True),
            _convolution(4 * width, width),
            nn.ReLU(inplace=True),
            *(_Residual(_two_convolutions(width, width), nn.Identity()) for _ in range(5)),
            *(_halving(*pair) for pair in pairwise(widths)),
            _two_convolutions(16 * width, 32 * width),
        )
        self.odds = nn.Linear(32 * width, 1)

    def forward(self, images: Tensor) -> Tensor:
        """[batch, channels, height, width] on 0–255 -> the log-odds of stego [batch]."""
        padded = nn.functional.pad(images - 128, (1, 1, 1, 1), "reflect")
        with full_precision(images):
            residuals = nn.functional.conv2d(padded, self.high_pass, groups=len(self.high_pass)).asinh()
        return self.odds(self.layers(residuals.contiguous(memory_format=torch.channels_last)).mean((2, 3)))[:, 0]
