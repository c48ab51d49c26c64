"""What both architectures offer. Images are grids of 8×8 RGB patches: [batch, rows, columns, 192], on 0–255.

The hider makes a payload of so many slots for each patch of the secret. A scramble takes each slot to a patch of the
cover, which is changed until its slots read so. The revealer gets the payload back, with the noise of rounding.
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from stegra.nets import in_half_precision
from stegra.nets.stegot.unet import UNet
from stegra.support.checkpoints import Checkpoint

PATCH = 192


class StegOT(nn.Module, ABC):
    hider: UNet
    revealer: UNet
    slots: int
    has_shortcut: bool
    """Only a shortcut's payload is scrambled."""
    colour_metric: Tensor
    """[3, 3]: how the losses weigh a pixel's error."""

    def __init__(self, preset: str, mcot: bool, colour_metric: Tensor) -> None:
        super().__init__()
        self.preset, self.has_mcot = preset, mcot
        self.register_buffer("colour_metric", colour_metric.float())

    @abstractmethod
    def payload(self, cover: Tensor, secret: Tensor, bypass: bool = False) -> tuple[Tensor, Tensor | None]:
        """[..., slots] in the secret's layout, and the hider's latent. `bypass` leaves the U-Net out."""

    @abstractmethod
    def restore(self, payload: Tensor, bypass: bool = False) -> tuple[Tensor, Tensor | None]:
        """The secret's patches, and the revealer's latent."""

    @abstractmethod
    def read(self, patches: Tensor) -> Tensor:
        """[..., 192] -> [..., slots]."""

    @abstractmethod
    def filled(self, patches: Tensor, slots: Tensor) -> Tensor:
        """The nearest patches that the revealer takes for these slots, before rounding."""

    @abstractmethod
    def rounding_metric(self, payload: Tensor) -> Tensor:
        """What an error in a stego patch costs the two images together: [batch, n, slots] -> [batch, 192, 192]."""

    @abstractmethod
    def unread(self) -> Tensor:
        """[192, 192]: the projection onto the changes that matter least to the revealer."""

    def checkpoint(self) -> Checkpoint:
        facts = {"preset": self.preset, "mcot": self.has_mcot, "shortcut": self.has_shortcut}
        return Checkpoint("stegot", in_half_precision(self), facts)


def for_each_pixel(matrix: Tensor) -> Tensor:
    """[3, 3] on a pixel's colours -> [192, 192] on a patch."""
    return torch.kron(torch.eye(PATCH // 3, dtype=matrix.dtype, device=matrix.device), matrix.contiguous())
