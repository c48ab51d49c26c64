"""Which patch of the cover carries each slot of each patch of the secret, and with what sign."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from stegra.crypto import keystream

_GROUP = 16


@dataclass(frozen=True)
class Scramble:
    """Of some slots. Payloads are [..., secret patches, slots], and covers [..., cover patches, slots]."""

    places: Tensor
    signs: Tensor

    @classmethod
    def drawn(cls, like: Tensor) -> "Scramble":
        """For training: from torch's generator, on the device, for a cover of the payload's shape."""
        places = torch.rand_like(like[0].T, memory_format=torch.contiguous_format).argsort().T
        return cls(places.expand_as(like), torch.where(torch.rand_like(like[0]) < 0.5, -1, 1))

    @classmethod
    def none(cls, like: Tensor) -> "Scramble":
        patches, slots = like.shape[-2:]
        return cls(torch.arange(patches, device=like.device)[:, None].expand(-1, slots), like.new_ones(()))

    def put(self, payload: Tensor, cover: Tensor) -> Tensor:
        """In place."""
        return cover.scatter_(-2, self.places.expand_as(payload), payload * self.signs)

    def take(self, stego: Tensor) -> Tensor:
        return stego.gather(-2, self.places.expand(*stego.shape[:-2], -1, -1)) * self.signs


def keyed(key: bytes, secret_patches: int, cover_patches: int, slots: int) -> Iterator[tuple[slice, Scramble]]:
    """A few slots at a time, since the places of all would take more memory than the images."""
    count = slots * secret_patches
    bits = np.unpackbits(keystream.words(key, "signs", -(-count // 32)).view(np.uint8), count=count)
    for first in range(0, slots, _GROUP):
        some = slice(first, first + _GROUP)
        places = [
            keystream.permutation(key, f"slot {slot}", cover_patches)[:secret_patches] for slot in range(slots)[some]
        ]
        signs = 1 - 2 * bits.view(np.int8).reshape(slots, -1)[some]
        yield some, Scramble(torch.from_numpy(np.array(places)).T, torch.from_numpy(signs).T)
