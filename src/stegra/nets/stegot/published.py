"""The paper's architecture: one U-Net draws the stego image from both images, and another the secret from that."""

import torch
from torch import Tensor, nn

from stegra.nets.stegot.blocks import Convolution, group, ungroup
from stegra.nets.stegot.model import PATCH, StegOT
from stegra.nets.stegot.unet import PRESETS, UNet


class Published(StegOT):
    """Its slots are the stego image's own samples, less 128."""

    slots = PATCH
    has_shortcut = False

    def __init__(self, preset: str = "paper", mcot: bool = True) -> None:
        super().__init__(preset, mcot, colour_metric=torch.eye(3))
        size = PRESETS[preset]
        self._pixels = 8 // size.positions  # along the side of a position: 1 at the paper's size
        samples, width = 3 * self._pixels**2, size.widths[0]

        def unet(images: int) -> UNet:
            stem = nn.Sequential(Convolution(images * samples, width), nn.LeakyReLU())
            return UNet(stem, Convolution(width, samples), size, mcot, per_patch=False)

        self.hider, self.revealer = unet(images=2), unet(images=1)

    def payload(self, cover: Tensor, secret: Tensor, bypass: bool = False) -> tuple[Tensor, Tensor | None]:
        stego, latent = self._through(self.hider, cover - 128, secret - 128)
        return stego + (stego.clamp(-128, 127) - stego).detach(), latent

    def restore(self, payload: Tensor, bypass: bool = False) -> tuple[Tensor, Tensor | None]:
        secret, latent = self._through(self.revealer, payload)
        return secret + 128, latent

    def read(self, patches: Tensor) -> Tensor:
        return patches - 128

    def filled(self, patches: Tensor, slots: Tensor) -> Tensor:
        return slots + 128

    def rounding_metric(self, payload: Tensor) -> Tensor:
        return self.unread().expand(len(payload), -1, -1)

    def unread(self) -> Tensor:
        return torch.eye(PATCH, device=self.colour_metric.device)

    def _through(self, unet: UNet, *images: Tensor) -> tuple[Tensor, Tensor]:
        """The U-Nets see images on −0.5 … 0.5."""
        positions = [group(ungroup(image, 8), self._pixels) for image in images]
        output, latent = unet(torch.cat(positions, -1) / 255)
        return 255 * group(ungroup(output, self._pixels), 8), latent
