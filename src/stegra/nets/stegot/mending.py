"""Make the best of a payload from a stego image that was edited.

The scramble spreads a ruined part of the stego image thinly over the whole secret. So each lost value has neighbours.
"""

import torch
from torch import Tensor
from torch.nn import functional

_JUDGED = 64  # the first slots, which every shortcut leaves unfolded
_FAINTEST, _LOUDEST = 0.05, 4
"""Of a patch's power, as multiples of the median patch's."""


def intact(patches: Tensor, slots: Tensor) -> Tensor:
    """Stego patches [n, 192] and their slots -> bool [n]. A painted patch has no payload, and a new edge drowns it."""
    power = slots[:, :_JUDGED].square().mean(1)
    typical = power[power > 0.01].median()
    return (power > _FAINTEST * typical) & (power < _LOUDEST * typical) & ~_partly_painted(patches)


def _partly_painted(patches: Tensor) -> Tensor:
    """The payload is noise, so it leaves no side of a patch in one colour."""
    pixels = patches.view(-1, 8, 8, 3)
    sides = torch.stack([pixels[:, 0], pixels[:, -1], pixels[:, :, 0], pixels[:, :, -1]], 1)
    return (sides == sides[:, :, :1]).flatten(2).all(2).any(1)


def mended(payload: Tensor, is_known: Tensor) -> Tensor:
    """Each lost value is regressed on the mean of its known neighbours: [rows, columns, slots] twice -> the same."""
    out = torch.empty_like(payload)
    around = torch.tensor([[1.0, 3, 1], [3, 0, 3], [1, 3, 1]])[None, None]
    for slot in range(payload.shape[-1]):
        known = is_known[..., slot].float()
        values = payload[..., slot] * known
        sums, counts = functional.conv2d(torch.stack([values, known])[:, None], around, padding=1)[:, 0]
        neighbours = sums / counts.clamp(min=1)
        slope = (values * neighbours).sum() / (known * neighbours.square()).sum().clamp(min=1e-6)
        out[..., slot] = values + (1 - known) * slope.clamp(0, 1) * neighbours
    return out
