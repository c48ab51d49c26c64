"""Which of a carrier's numbers hold which digits."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from stegra.carriers.base import Carrier, split_like
from stegra.coding import digits, syndrome
from stegra.coding.probabilities import Alphabet, Costs
from stegra.coding.syndrome import ForbiddenChangeError
from stegra.crypto import keys, keystream
from stegra.errors import NoMessageError

PUBLIC_KEY = b"stegra head"


class Layout(IntEnum):
    RASTER = 0
    WHOLE = 1
    LATTICES = 4


@dataclass(frozen=True)
class Plan:
    """The sender's choices. Of these the reader learns the modulus and the layout, and needs nothing else."""

    costs: Costs
    modulus: int = 3
    raster: bool = False
    """Write the digits straight into the carrier's raster positions, with no coder."""
    steer: Callable[[np.ndarray, int], Costs] | None = None
    """Code four lattices in turn: (the numbers so far, the next lattice) -> that lattice's costs."""

    @property
    def layout(self) -> Layout:
        return Layout.RASTER if self.raster else Layout.LATTICES if self.steer else Layout.WHOLE


def head_positions(size: int, index: int = 0) -> np.ndarray:
    """A public sample of a carrier: one number out of each stretch. No two heads share a number.

    The first holds the salt and the header. Recipients take one more each, so that no head is fuller than another.
    """
    count = _head_length(size)
    stretch = size // count
    return np.arange(count) * stretch + (keystream.words(PUBLIC_KEY, "positions", count) % stretch + index) % stretch


def most_heads(size: int) -> int:
    """They leave the body at least half of the numbers."""
    return size // _head_length(size) // 2


def embed(carrier: Carrier, numbers: np.ndarray, plan: Plan, body: np.ndarray, key: bytes, heads: int) -> None:
    """Change `numbers` in place until they hold the digits `body`."""
    alphabet = Alphabet(plan.modulus, carrier.low, carrier.high)
    if not _fits(carrier, plan.layout, len(body), heads):
        raise ForbiddenChangeError
    if plan.raster:
        at = _raster_order(carrier, heads)[: len(body)]
        steps = alphabet.steps(
            numbers[at], (digits.mask(body, plan.modulus, _part_key(key, 0)) - numbers[at]) % plan.modulus
        )
        if np.isinf(plan.costs.up[at[steps != 0]]).any():
            raise ForbiddenChangeError
        numbers[at] += steps
    elif plan.steer:
        for index, share in enumerate(_quarters(len(body))):
            views = carrier.lattice(numbers, index)
            part = _joined(views)
            syndrome.embed(part, plan.steer(numbers, index), alphabet, body[share], _part_key(key, index))
            for view, piece in zip(views, split_like(part, views), strict=True):
                view[:] = piece
    else:
        syndrome.embed(numbers, plan.costs, alphabet, body, _part_key(key, 0))


def extract(carrier: Carrier, layout: int, modulus: int, count: int, key: bytes, heads: int) -> np.ndarray:
    numbers = carrier.numbers
    if not _fits(carrier, layout, count, heads):
        raise NoMessageError
    if layout == Layout.RASTER:
        at = _raster_order(carrier, heads)[:count]
        return digits.mask(numbers[at] % modulus, modulus, _part_key(key, 0), sign=-1)
    if layout == Layout.WHOLE:
        return syndrome.extract(numbers, modulus, count, _part_key(key, 0))
    return np.concatenate(
        [
            syndrome.extract(
                _joined(carrier.lattice(numbers, index)), modulus, share.stop - share.start, _part_key(key, index)
            )
            for index, share in enumerate(_quarters(count))
        ]
    )


def _joined(views: list[np.ndarray]) -> np.ndarray:
    flat = np.empty(sum(view.size for view in views), views[0].dtype)
    for piece, view in zip(split_like(flat, views), views, strict=True):
        piece[:] = view
    return flat


def _fits(carrier: Carrier, layout: int, count: int, heads: int) -> bool:
    if layout == Layout.RASTER:
        return count <= len(_raster_order(carrier, heads))
    if layout == Layout.LATTICES:
        sizes = [sum(view.size for view in carrier.lattice(carrier.numbers, index)) for index in range(4)]
        return -(-count // 4) <= min(map(syndrome.most_digits, sizes))
    return layout == Layout.WHOLE and count <= syndrome.most_digits(len(carrier.numbers))


def _head_length(size: int) -> int:
    count = min(size // 4, max(size // 64, 1 << 12), 1 << 17)
    return count - count % syndrome.RUN


def _raster_order(carrier: Carrier, heads: int) -> np.ndarray:
    usable = carrier.raster()
    for index in range(heads):
        usable[head_positions(len(usable), index)] = False
    return np.flatnonzero(usable)


def _quarters(count: int) -> list[slice]:
    return [slice(count * index // 4, count * (index + 1) // 4) for index in range(4)]


def _part_key(key: bytes, index: int) -> bytes:
    return keys.subkey(key, f"body {index}")
