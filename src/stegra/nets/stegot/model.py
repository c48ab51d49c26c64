"""The hiding and revealing networks. Images are grids of 8×8 RGB patches: [batch, rows, columns, 192], on 0–255.

The shortcut: in the principal components of patches, the cover's weaker half makes way for the secret's stronger half.
The hiding U-Net corrects that payload and sets each patch's gain; the revealing U-Net restores what was left out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from stegra.crypto import keystream
from stegra.imaging import metrics
from stegra.nets import from_arrays, to_arrays
from stegra.nets.stegot.rounding import Rounder
from stegra.nets.stegot.unet import PRESETS, UNet
from stegra.support.checkpoints import Checkpoint

PATCH = 192
SLOTS = 96
"""Components of a cover patch that carry payload: a patch's gain, then the secret's strongest."""
_SENT = SLOTS - 1
_GROUP = 16
COLOUR_METRIC = torch.tensor(metrics.COLOUR_METRIC, dtype=torch.float32)


@dataclass(frozen=True)
class Scramble:
    """The key's part: for each slot of each secret patch, the cover patch that carries it, and a sign."""

    key: bytes
    secret_patches: int
    cover_patches: int

    def put(self, payload: Tensor, slots: Tensor) -> Tensor:
        """[secret patches, SLOTS] into [cover patches, SLOTS], in place."""
        for some, places, signs in self._groups(slots.device):
            slots[:, some].scatter_(0, places, payload[:, some] * signs)
        return slots

    def take(self, slots: Tensor) -> Tensor:
        payload = slots.new_empty(self.secret_patches, SLOTS)
        for some, places, signs in self._groups(slots.device):
            payload[:, some] = slots[:, some].gather(0, places) * signs
        return payload

    def _groups(self, device: torch.device) -> Iterator[tuple[slice, Tensor, Tensor]]:
        """A few slots at a time, since the places of all would take more memory than the images."""
        bits = np.unpackbits(keystream.words(self.key, "signs", SLOTS // 32 * self.secret_patches).view(np.uint8))
        for first in range(0, SLOTS, _GROUP):
            some = slice(first, first + _GROUP)
            places = np.array([self._places(slot) for slot in range(first, first + _GROUP)])
            signs = 1 - 2 * bits.view(np.int8).reshape(SLOTS, -1)[some]
            yield some, torch.from_numpy(places).to(device).T, torch.from_numpy(signs).to(device).T

    def _places(self, slot: int) -> np.ndarray:
        return keystream.permutation(self.key, f"slot {slot}", self.cover_patches)[: self.secret_patches]


class StegOT(nn.Module):
    basis: Tensor
    deviations: Tensor

    def __init__(self, preset: str = "small", mcot: bool = True) -> None:
        super().__init__()
        self.preset, self.has_mcot = preset, mcot
        self.hider = UNet(PATCH + 2 * PATCH // 8, SLOTS, PRESETS[preset], mcot)
        self.revealer = UNet(SLOTS, _SENT + PATCH, PRESETS[preset], mcot)
        self.register_buffer("basis", torch.eye(PATCH))  # [samples, components], the strongest first
        self.register_buffer("deviations", torch.ones(PATCH))
        self.log_gains = nn.Parameter(torch.zeros(SLOTS))
        self.response = nn.Parameter(torch.ones(_SENT))  # how far each component follows its patch's gain

    @torch.no_grad()
    def start_from(self, patches: Tensor) -> None:
        """Set the shortcut from sample patches [n, 192]. From a cold start the secret collapses."""
        centred = patches.double() - 128
        variances, basis = torch.linalg.eigh(centred.T @ centred / len(centred))
        self.basis[:], self.deviations[:] = basis.flip(1), variances.flip(0).clamp(min=0.1).sqrt()
        self.log_gains[0], self.log_gains[1:] = 1.0, np.log(0.65) - 0.62 * self.deviations[:_SENT].log()
        flatness = self.basis[:, :_SENT].reshape(64, 3, -1).mean(0).square().sum(0) * 64
        self.response[:] = 1 - flatness  # a patch's mean colour says nothing of its detail

    def components(self, patches: Tensor) -> Tensor:
        return (patches - 128) @ self.basis

    def payload(self, cover: Tensor, secret: Tensor, bypass: bool = False) -> tuple[Tensor, Tensor | None]:
        """What the slots are to hold, in the secret's layout [..., SLOTS], and the hider's latent."""
        hidden = self.components(secret)
        change, latent = hidden.new_zeros(SLOTS), None
        if not bypass:
            both = torch.cat([self.components(cover), hidden], -1).unflatten(-1, (-1, 8))
            energies = torch.log(both.square().mean(-1) + 0.1) / 4
            change, latent = self.hider(torch.cat([self._squeezed(hidden), energies], -1))
        level = change[..., :1].expand(*hidden.shape[:-1], 1)
        sent = (hidden[..., :_SENT] + change[..., 1:]) * torch.exp(level * self.response)
        return torch.cat([level, sent], -1) * self.log_gains.exp(), latent

    def place(self, payload: Tensor, cover: Tensor, scramble: Scramble) -> Tensor:
        """One image's stego patches before rounding: [secret patches, SLOTS], [cover patches, 192] -> as the cover."""
        return self.filled(cover, scramble.put(payload, self.slots(cover)))

    def filled(self, patches: Tensor, slots: Tensor) -> Tensor:
        return torch.addmm(patches, slots - self.slots(patches), self.basis[:, -SLOTS:].T)

    def slots(self, patches: Tensor) -> Tensor:
        return (patches - 128) @ self.basis[:, -SLOTS:]

    def restore(self, payload: Tensor, bypass: bool = False) -> tuple[Tensor, Tensor | None]:
        """The secret's patches from the payload in its layout, and the revealer's latent."""
        received = payload / self.log_gains.exp()
        level = received[..., :1].clamp(-4, 4)
        sent = received[..., 1:] * torch.exp(-level * self.response)
        if bypass:
            return sent @ self.basis[:, :_SENT].T + 128, None
        change, latent = self.revealer(torch.cat([level, self._squeezed(sent)], -1))
        spread = torch.exp(-level.detach())
        kept = sent + torch.tanh(change[..., :_SENT]) * sent.clamp(-4, 4)
        return (nn.functional.pad(kept, (0, PATCH - _SENT)) + spread * change[..., _SENT:]) @ self.basis.T + 128, latent

    def _squeezed(self, components: Tensor) -> Tensor:
        return torch.asinh(components / self.deviations[: components.shape[-1]] ** 0.75)

    @torch.no_grad()
    def rounder(self) -> Rounder:
        """Weighs a rounding error by what it does to the stego image and, through the shortcut, to the secret."""
        colour = torch.kron(torch.eye(64), COLOUR_METRIC).to(self.basis.device)
        sent, slots = self.basis[:, :_SENT], self.basis[:, -SLOTS:]
        harm = ((colour @ sent) * sent).sum(0)
        of_level = (harm * (self.response * self.deviations[:_SENT]).square()).sum()
        weights = torch.cat([of_level[None], harm]) * torch.exp(-2 * self.log_gains)
        harmless = self.basis[:, :-SLOTS] @ self.basis[:, :-SLOTS].T
        return Rounder((colour + slots * weights @ slots.T).cpu().numpy(), harmless.cpu().numpy())

    @cached_property
    def fixed_rounder(self) -> Rounder:
        """For a model that is no longer being trained."""
        return self.rounder()

    def checkpoint(self) -> Checkpoint:
        """The U-Nets' matrices in half precision. The shortcut needs all of its own."""
        arrays = {
            name: array.astype(np.float16) if "." in name and array.ndim > 1 else array
            for name, array in to_arrays(self).items()
        }
        return Checkpoint("stegot", arrays, {"preset": self.preset, "mcot": self.has_mcot})

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "StegOT":
        model = cls(checkpoint.facts["preset"], checkpoint.facts["mcot"])
        from_arrays(model, checkpoint.arrays)
        return model.eval().requires_grad_(False)
