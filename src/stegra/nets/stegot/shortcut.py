"""U-Nets beside a closed form, which is linear analogue coding in the principal components of patches.

The secret's stronger components, each with a gain, take the place of the cover's weaker ones. The hiding U-Net corrects
that payload and sets a level for each patch. The revealing U-Net restores what was left out.

The weakest of the payload goes where the cover is strongest, and there it is folded: it counts modulo a period, so the
cover's own value need not be removed, only moved by half a period at most (modulo-lattice modulation).
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from stegra.imaging import metrics
from stegra.nets.devices import full_precision
from stegra.nets.stegot.model import PATCH, StegOT, for_each_pixel
from stegra.nets.stegot.unet import PRESETS, UNet

_SLOTS, _FOLDED = 112, 40
_GUARD = 2
"""Between the ends of a folded slot's range, so that rounding cannot carry a value from one end to the other."""
_FULLEST = 0.97
"""The share of its range at which a folded slot saturates."""
_LEVELS = 4
_LUMA_WEIGHT = 4
"""More gains in Y what it loses in RGB."""


class WithShortcut(StegOT):
    """The slots are a patch's level, and then the secret's strongest components. The last of them are folded."""

    has_shortcut = True

    basis: Tensor
    """[samples, components], the strongest first."""
    synthesis: Tensor
    """Its inverse."""
    deviations: Tensor
    hosts: Tensor
    """The component of the cover that each slot takes."""

    def __init__(self, preset: str = "small", mcot: bool = True, slots: int = _SLOTS, folded: int = _FOLDED) -> None:
        super().__init__(preset, mcot, torch.tensor(metrics.colour_metric(_LUMA_WEIGHT)))
        self.slots, self._sent, self._plain = slots, slots - 1, slots - folded
        self.hider = _correcting_unet(PATCH + 2 * PATCH // 8, slots, preset, mcot)
        self.revealer = _correcting_unet(slots, self._sent + PATCH, preset, mcot)
        self.register_buffer("basis", torch.eye(PATCH))
        self.register_buffer("synthesis", torch.eye(PATCH))
        self.register_buffer("deviations", torch.ones(PATCH))
        weakest = torch.arange(PATCH - slots, PATCH)
        self.register_buffer("hosts", torch.cat([weakest[folded:], weakest[:folded].flip(0)]), persistent=False)
        self.log_gains = nn.Parameter(torch.zeros(slots))
        self.response = nn.Parameter(torch.ones(self._sent))  # how far each component follows its patch's level
        self.log_ranges = nn.Parameter(torch.full((folded,), 1.2))
        self.register_load_state_dict_pre_hook(_complete_first_release)

    @classmethod
    def shaped_like(cls, arrays: Mapping[str, np.ndarray], preset: str, mcot: bool) -> "WithShortcut":
        return cls(preset, mcot, len(arrays["log_gains"]), len(arrays.get("log_ranges", ())))

    @torch.no_grad()
    def start_from(self, patches: Tensor) -> None:
        """Set the closed form from sample patches [n, 192].

        The components are orthonormal in the losses' metric, and not in RGB, so that the weak ones leave luma alone.
        """
        values, vectors = torch.linalg.eigh(self.colour_metric.cpu().double())
        whitening = for_each_pixel(vectors * (values / values.min()).sqrt() @ vectors.T)
        whitened = (patches.cpu().double() - 128) @ whitening
        variances, components = (part.flip(-1) for part in torch.linalg.eigh(whitened.T @ whitened / len(whitened)))
        self.basis[:] = whitening @ components
        self.synthesis[:] = torch.linalg.inv(whitening @ components)
        self.deviations[:] = variances.clamp(min=0.1).sqrt()
        self.log_gains[0] = 1.5
        self.log_gains[1:] = np.log(0.9) - 0.62 * self.deviations[: self._sent].log()
        flatness = components[:, : self._sent].reshape(64, 3, -1).mean(0).square().sum(0) * 64
        self.response[:] = 1 - flatness  # a patch's mean colour says nothing of its detail

    def payload(self, cover: Tensor, secret: Tensor, bypass: bool = False) -> tuple[Tensor, Tensor | None]:
        hidden = _product(secret - 128, self.basis)
        change, latent = hidden.new_zeros(self.slots), None
        if not bypass:
            both = torch.cat([_product(cover - 128, self.basis), hidden], -1).unflatten(-1, (-1, 8))
            energies = torch.log(both.square().mean(-1) + 0.1) / 4
            change, latent = self.hider(torch.cat([self._squeezed(hidden), energies], -1))
        level = change[..., :1].expand(*hidden.shape[:-1], 1)
        sent = (hidden[..., : self._sent] + change[..., 1:]) * torch.exp(level * self.response)
        plain, to_fold = self._split(torch.cat([level, sent], -1) * self.log_gains.exp())
        bounded = to_fold * torch.rsqrt(1 + (to_fold / self.log_ranges.exp()).square())
        return torch.cat([plain, bounded], -1), latent

    def restore(self, payload: Tensor, bypass: bool = False) -> tuple[Tensor, Tensor | None]:
        level, sent = self._level_and_components(payload)
        if bypass:
            return _product(sent, self.synthesis[: self._sent]) + 128, None
        change, latent = self.revealer(torch.cat([level, self._squeezed(sent)], -1))
        kept = sent + torch.tanh(change[..., : self._sent]) * sent.clamp(-4, 4)
        guessed = torch.exp(-level.detach()) * change[..., self._sent :]
        return _product(nn.functional.pad(kept, (0, PATCH - self._sent)) + guessed, self.synthesis) + 128, latent

    def read(self, patches: Tensor) -> Tensor:
        return _product(patches - 128, self.basis[:, self.hosts])

    def filled(self, patches: Tensor, slots: Tensor) -> Tensor:
        plain, folded = self._split(slots - self.read(patches))
        return patches + _product(torch.cat([plain, self._modulo(folded)], -1), self.synthesis[self.hosts])

    @torch.no_grad()
    def rounding_metric(self, payload: Tensor) -> Tensor:
        """The secret's part is what the closed form makes of an error in each slot, to first order."""
        colour = for_each_pixel(self.colour_metric)
        level, sent = self._level_and_components(payload)
        slopes = torch.exp(-level * self.response)
        slopes[..., self._plain - 1 :] *= (1 - self._fullness(payload).square()) ** -1.5
        shapes = self.synthesis[: self._sent]
        harms = (_product(shapes, colour) * shapes).sum(1)
        of_level = (harms * (self.response * sent).square()).sum(-1, keepdim=True)
        weights = torch.cat([of_level, harms * slopes.square()], -1).mean(1) * torch.exp(-2 * self.log_gains)
        reading = self.basis[:, self.hosts]
        return colour + _product(reading * weights[:, None], reading.T)

    def unread(self) -> Tensor:
        spare = torch.linalg.qr(self.synthesis[: -self.slots].T).Q
        return spare @ spare.T

    def _level_and_components(self, payload: Tensor) -> tuple[Tensor, Tensor]:
        fullness = self._fullness(payload)
        unbounded = self.log_ranges.exp() * fullness * torch.rsqrt(1 - fullness.square())
        received = torch.cat([self._split(payload)[0], unbounded], -1) / self.log_gains.exp()
        level = received[..., :1].clamp(-_LEVELS, _LEVELS)
        return level, received[..., 1:] * torch.exp(-level * self.response)

    def _fullness(self, payload: Tensor) -> Tensor:
        """The folded slots, as shares of their ranges."""
        return (self._modulo(self._split(payload)[1]) / self.log_ranges.exp()).clamp(-_FULLEST, _FULLEST)

    def _modulo(self, folded: Tensor) -> Tensor:
        periods = 2 * self.log_ranges.exp() + _GUARD
        return folded - periods * torch.round(folded / periods)

    def _split(self, slots: Tensor) -> tuple[Tensor, Tensor]:
        return slots[..., : self._plain], slots[..., self._plain :]

    def _squeezed(self, components: Tensor) -> Tensor:
        return torch.asinh(components / self.deviations[: components.shape[-1]] ** 0.75)


def _correcting_unet(inputs: int, outputs: int, preset: str, mcot: bool) -> UNet:
    """It starts with no correction."""
    size = PRESETS[preset]
    features = size.widths[0] * size.positions**2
    head = nn.Linear(features, outputs)
    nn.init.zeros_(head.weight)
    nn.init.zeros_(head.bias)
    return UNet(nn.Linear(inputs, features), head, size, mcot, per_patch=True)


def _product(a: Tensor, b: Tensor) -> Tensor:
    with full_precision(a):
        return a @ b


def _complete_first_release(module: nn.Module, state: dict[str, Tensor], prefix: str, *rest: Any) -> None:
    """A model of stegra 1.0.0 has a basis that is orthonormal in RGB, no folded slots, and the metric of `coded`."""
    state.setdefault(prefix + "synthesis", state[prefix + "basis"].T)
    state.setdefault(prefix + "log_ranges", torch.empty(0))
    state.setdefault(prefix + "colour_metric", torch.tensor(metrics.COLOUR_METRIC))
