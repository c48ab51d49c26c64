"""Real embedding for training: the product's coder and carriers, without the detour through a file."""

from collections.abc import Iterable
from contextlib import suppress
from random import Random

import numpy as np

from stegra.carriers.base import Carrier, UnreachableError
from stegra.coding.syndrome import ForbiddenChangeError
from stegra.container import envelope
from stegra.container.layouts import Plan
from stegra.container.locks import Lock
from stegra.crypto.keys import Key


def embedded(carrier: Carrier, plans: Iterable[Plan], size: int, random: np.random.Generator) -> np.ndarray | None:
    """The numbers with `size` random bytes in them, or None if no plan has the room."""
    for plan in plans:
        with suppress(ForbiddenChangeError, UnreachableError):
            lock = Lock.new(Key(random.bytes(32)), Random(random.bytes(16)))
            return envelope.embed(carrier, plan, bytes(size), lock)
    return None
