"""Lay a payload into a carrier, and find it again: a public salt, an encrypted header and a sealed body."""

import secrets
import struct
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from random import Random

import numpy as np

from stegra import keys
from stegra.carriers.base import Carrier
from stegra.coding import digits, stream, syndrome
from stegra.coding.weights import Alphabet, Costs
from stegra.errors import NoMessageError, StegoError

VERSION = 1
MODULI = (3, 5, 7, 11, 13, 17, 23, 31, 47, 67, 97, 127)
SMALLEST_CARRIER = 1024

_PUBLIC_KEY = b"stegra head"
_SALT_DIGITS = 81
_HEADER = struct.Struct(">IBBBI")  # zero, version, modulus, layout, length of the sealed body
_HEAD_DIGITS = _SALT_DIGITS + digits.count(_HEADER.size, 3)

OVERHEAD = int(np.ceil(_HEAD_DIGITS * np.log2(3) / 8)) + keys.TAG_BYTES
"""Bytes embedded besides the payload."""


class Layout(IntEnum):
    RASTER = 0
    WHOLE = 1
    LATTICES = 4


Steer = Callable[[np.ndarray, int, np.ndarray, Costs], Costs]
"""(the numbers so far, the next lattice, its mask, its planned costs) -> the costs to code it with."""


@dataclass(frozen=True)
class Plan:
    """The sender's choices. Of these the reader learns the modulus and the layout, and needs nothing else."""

    costs: Costs
    modulus: int = 3
    layout: Layout = Layout.WHOLE
    steer: Steer | None = None


@dataclass(frozen=True)
class Lock:
    salt: bytes
    key: bytes

    @classmethod
    def new(cls, passphrase: keys.Passphrase, random: Random | None = None) -> "Lock":
        """With a fresh salt. A seeded `random` is for experiments that must repeat."""
        source = random or secrets.SystemRandom()
        salt = bytes(source.randrange(3) for _ in range(_SALT_DIGITS))
        return cls(salt, keys.image_key(passphrase, salt))


def head_positions(size: int) -> np.ndarray:
    """The public sample of a carrier that holds the salt and the header: one number out of each stretch."""
    count = min(size // 4, max(size // 64, 1 << 12), 1 << 17)
    count -= count % syndrome.RUN
    stretch = size // count
    return np.arange(count) * stretch + stream.words(_PUBLIC_KEY, "positions", count) % stretch


def embed(carrier: Carrier, plan: Plan, payload: bytes, lock: Lock) -> np.ndarray:
    """The carrier's numbers with the payload in them. Raises ForbiddenChangeError if the plan leaves too little room."""
    numbers, costs, at = carrier.numbers.copy(), plan.costs, head_positions(len(carrier.numbers))
    header = _HEADER.pack(0, VERSION, plan.modulus, plan.layout, len(payload) + keys.TAG_BYTES)
    hidden_header = digits.mask(digits.from_bytes(header, 3), 3, keys.subkey(lock.key, "header"))
    head, head_costs = numbers[at], costs.take(at)
    head_digits = np.concatenate([np.frombuffer(lock.salt, np.uint8), hidden_header])
    syndrome.embed(head, head_costs, Alphabet(3, carrier.low, carrier.high), head_digits, _PUBLIC_KEY)
    numbers[at] = head
    body = digits.from_bytes(keys.seal(lock.key, payload, header), plan.modulus)
    costs.up[at] = costs.down[at] = np.inf  # lent to the body and given back: a copy of the costs would be large
    try:
        _embed_body(carrier, numbers, plan, body, lock.key)
    finally:
        costs.up[at], costs.down[at] = head_costs.up, head_costs.down
    return numbers


def _embed_body(carrier: Carrier, numbers: np.ndarray, plan: Plan, body: np.ndarray, key: bytes) -> None:
    alphabet = Alphabet(plan.modulus, carrier.low, carrier.high)
    parts = _parts(carrier, plan.layout, len(body))
    if parts is None:
        raise syndrome.ForbiddenChangeError
    for index, (where, share) in enumerate(parts):
        part, costs, part_key = numbers[where], plan.costs.take(where), keys.subkey(key, f"body {index}")
        if plan.layout == Layout.RASTER:
            wanted = digits.mask(body, plan.modulus, part_key)
            steps = alphabet.steps(part, (wanted - part) % plan.modulus)
            if np.isinf(costs.up[steps != 0]).any():
                raise syndrome.ForbiddenChangeError
            part += steps
        else:
            if plan.steer and isinstance(where, np.ndarray):
                costs = plan.steer(numbers, index, where, costs)
            syndrome.embed(part, costs, alphabet, body[share], part_key)
        numbers[where] = part


def _parts(carrier: Carrier, layout: int, count: int) -> list[tuple[np.ndarray | slice, slice]] | None:
    """Which numbers hold which of the body's `count` digits, or None if they cannot."""
    if layout == Layout.WHOLE:
        return [(slice(None), slice(count))] if count <= syndrome.room(len(carrier.numbers)) else None
    if layout == Layout.RASTER and (order := carrier.raster()) is not None:
        order = order[~np.isin(order, head_positions(len(carrier.numbers)), kind="table")]
        return [(order[:count], slice(count))] if count <= len(order) else None
    if layout == Layout.LATTICES and (lattices := carrier.lattices()) is not None:
        masks = [lattices == index for index in range(4)]
        if -(-count // 4) <= min(syndrome.room(np.count_nonzero(mask)) for mask in masks):
            return [(mask, slice(count * i // 4, count * (i + 1) // 4)) for i, mask in enumerate(masks)]
    return None


def extract(carrier: Carrier, key_for: Callable[[bytes], bytes]) -> tuple[bytes, bytes]:
    """The payload and the image's key. `key_for` turns the salt into that key."""
    if len(carrier.numbers) < SMALLEST_CARRIER:
        raise NoMessageError
    head = syndrome.extract(carrier.numbers[head_positions(len(carrier.numbers))], 3, _HEAD_DIGITS, _PUBLIC_KEY)
    key = key_for(head[:_SALT_DIGITS].tobytes())
    header_digits = digits.mask(head[_SALT_DIGITS:], 3, keys.subkey(key, "header"), sign=-1)
    header = digits.to_bytes(header_digits, 3, _HEADER.size)
    zero, version, modulus, layout, length = _HEADER.unpack(header)
    if zero == 0 and version > VERSION:
        raise StegoError(f"the message is in format {version}, and this stegra reads up to {VERSION}", "upgrade stegra")
    if zero or modulus not in MODULI or length <= keys.TAG_BYTES:
        raise NoMessageError
    parts = _parts(carrier, layout, digits.count(length, modulus))
    if parts is None:
        raise NoMessageError
    body = []
    for index, (where, share) in enumerate(parts):
        part, part_key = carrier.numbers[where], keys.subkey(key, f"body {index}")
        if layout == Layout.RASTER:
            body.append(digits.mask(part % modulus, modulus, part_key, sign=-1))
        else:
            body.append(syndrome.extract(part, modulus, share.stop - (share.start or 0), part_key))
    return keys.unseal(key, digits.to_bytes(np.concatenate(body), modulus, length), header), key
