"""Real embedding for training: the product's coder and carriers, without the detour through a file."""

from collections.abc import Iterable
from contextlib import suppress
from random import Random

import numpy as np

from stegra.carriers.base import Carrier, UnreachableError
from stegra.carriers.block_dct import BlockDct
from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.coding.syndrome import ForbiddenChangeError
from stegra.container import envelope
from stegra.container.envelope import Lock
from stegra.container.layouts import Plan
from stegra.crypto.keys import Key
from stegra.research.steganalysis import features


def embedded(carrier: Carrier, plans: Iterable[Plan], size: int, random: np.random.Generator) -> features.Plane | None:
    """The first plane with `size` random bytes in it, or None if no plan has the room."""
    for plan in plans:
        with suppress(ForbiddenChangeError, UnreachableError):
            lock = Lock.new(Key(random.bytes(32)), Random(random.bytes(16)))
            return plane(carrier, envelope.embed(carrier, plan, bytes(size), lock))
    return None


def plane(carrier: Carrier, numbers: np.ndarray) -> features.Plane:
    """The first plane of the image that has these numbers."""
    if isinstance(carrier, Coefficients):
        return features.jpeg_plane(carrier.jpeg.planes(numbers)[0], carrier.jpeg.components[0].steps)
    assert isinstance(carrier, BlockDct | Pixels)
    planes = carrier.realise(numbers) if isinstance(carrier, BlockDct) else numbers.reshape(carrier.planes.shape)
    return features.Plane(planes[..., 0].astype(np.float32), 1)
