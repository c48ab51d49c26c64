"""The U-Net that both hides and reveals."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from stegra.nets.devices import full_precision
from stegra.nets.stegot.blocks import Stage, group, ungroup
from stegra.nets.stegot.transport import Mcot

TILE = 32
"""A U-Net sees this many 8×8 patches a side: 256 × 256 pixels."""


@dataclass(frozen=True)
class Size:
    positions: int
    """Positions of the first stage along the side of a patch: 8 is one for each pixel."""
    widths: tuple[int, ...]
    """Of the four stages and the bridge."""
    expansion: int


PRESETS = {"small": Size(2, (24, 24, 24, 24, 24), 2), "paper": Size(8, (8, 16, 32, 64, 128), 8)}


class UNet(nn.Module):
    def __init__(self, stem: nn.Module, head: nn.Module, size: Size, mcot: bool, per_patch: bool) -> None:
        """The stem and the head work on whole patches, or else on the first stage's positions."""
        super().__init__()
        self.stem, self.head = stem, head
        self._grouped = size.positions if per_patch else 1
        widths = size.widths
        sides = [TILE * size.positions >> level for level in range(5)]
        self.encoder = nn.ModuleList(Stage(widths[i], sides[i], size.expansion) for i in range(4))
        self.down = nn.ModuleList(nn.Linear(4 * widths[i], widths[i + 1]) for i in range(4))
        self.bridge = Stage(widths[4], sides[4], size.expansion, is_bridge=True)
        self.up = nn.ModuleList(nn.Linear(widths[i + 1], 4 * widths[i]) for i in range(4))
        self.join = nn.ModuleList(nn.Linear(2 * widths[i], widths[i]) for i in range(4))
        self.decoder = nn.ModuleList(Stage(widths[i], sides[i], size.expansion) for i in range(4))
        self.mcot = Mcot(widths[4]) if mcot else None
        with torch.no_grad():  # at first the skips pass straight through
            for join, width in zip(self.join, widths, strict=False):
                join.get_parameter("weight").mul_(0.3).add_(torch.eye(width, 2 * width))

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """One tile, channels last -> the outputs and the latent before transport, on the inputs' device."""
        x = ungroup(self.stem(inputs.to(self.device)), self._grouped)
        skips = []
        for stage, down in zip(self.encoder, self.down, strict=True):
            skips.append(stage(x))
            x = down(group(skips[-1], 2))
        latent = self.bridge(x)
        x = self.mcot(latent) if self.mcot else latent
        for level in reversed(range(4)):
            x = self.decoder[level](self.join[level](torch.cat([skips[level], ungroup(self.up[level](x), 2)], -1)))
        with full_precision(x):
            return self.head(group(x.float(), self._grouped)).to(inputs), latent.to(inputs)
