"""The U-Net that both hides and reveals."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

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
    def __init__(self, inputs: int, outputs: int, size: Size, mcot: bool) -> None:
        super().__init__()
        self.positions, widths = size.positions, size.widths
        sides, flat = [TILE * size.positions >> level for level in range(5)], widths[0] * size.positions**2
        self.stem, self.head = nn.Linear(inputs, flat), nn.Linear(flat, outputs)
        self.encoder = nn.ModuleList(Stage(widths[i], sides[i], size.expansion) for i in range(4))
        self.down = nn.ModuleList(nn.Linear(4 * widths[i], widths[i + 1]) for i in range(4))
        self.bridge = Stage(widths[4], sides[4], size.expansion, is_bridge=True)
        self.up = nn.ModuleList(nn.Linear(widths[i + 1], 4 * widths[i]) for i in range(4))
        self.join = nn.ModuleList(nn.Linear(2 * widths[i], widths[i]) for i in range(4))
        self.decoder = nn.ModuleList(Stage(widths[i], sides[i], size.expansion) for i in range(4))
        self.mcot = Mcot(widths[4]) if mcot else None
        with torch.no_grad():  # no correction at first, and the skips pass straight through
            self.head.weight.zero_()
            self.head.bias.zero_()
            for join, width in zip(self.join, widths, strict=False):
                join.get_parameter("weight").mul_(0.3).add_(torch.eye(width, 2 * width))

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        """[batch, TILE, TILE, inputs] -> [batch, TILE, TILE, outputs], and the latent before transport."""
        x, skips = ungroup(self.stem(patches), self.positions), []
        for stage, down in zip(self.encoder, self.down, strict=True):
            skips.append(stage(x))
            x = down(group(skips[-1], 2))
        latent = self.bridge(x)
        x = self.mcot(latent) if self.mcot else latent
        for level in reversed(range(4)):
            x = self.decoder[level](self.join[level](torch.cat([skips[level], ungroup(self.up[level](x), 2)], -1)))
        return self.head(group(x, self.positions)), latent
