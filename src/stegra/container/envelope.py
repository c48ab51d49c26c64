"""Lay a payload into a carrier, and find it again: a public salt, an encrypted header and a sealed body."""

import secrets
import struct
from dataclasses import dataclass
from random import Random

import numpy as np

from stegra.carriers.base import Carrier
from stegra.coding import digits, syndrome
from stegra.coding.probabilities import Alphabet
from stegra.container import layouts
from stegra.container.layouts import PUBLIC_KEY, Plan, head_positions
from stegra.crypto import keys
from stegra.errors import NoMessageError, StegoError

VERSION = 1
MODULI = (3, 5, 7, 11, 13, 17, 23, 31, 47, 67, 97, 127)
SMALLEST_CARRIER = 1024

_SALT_DIGITS = 81
_HEADER = struct.Struct(">IBBBI")  # zero, version, modulus, layout, length of the sealed body
_HEAD_DIGITS = _SALT_DIGITS + digits.count(_HEADER.size, 3)

HEAD_BITS = _HEAD_DIGITS * float(np.log2(3))
OVERHEAD = int(np.ceil(HEAD_BITS / 8)) + keys.TAG_BYTES
"""Bytes embedded besides the payload."""


class NewerFormatError(StegoError):
    """The passphrase opens the header, but a later release wrote it."""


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


def embed(carrier: Carrier, plan: Plan, payload: bytes, lock: Lock) -> np.ndarray:
    """The carrier's numbers with the payload in them. Raises ForbiddenChangeError if the plan is too tight."""
    numbers = carrier.numbers.copy()
    costs = plan.costs
    at = head_positions(len(numbers))
    header = _HEADER.pack(0, VERSION, plan.modulus, plan.layout, len(payload) + keys.TAG_BYTES)
    hidden_header = digits.mask(digits.from_bytes(header, 3), 3, keys.subkey(lock.key, "header"))
    head = numbers[at]
    head_costs = costs.take(at)
    head_digits = np.concatenate([np.frombuffer(lock.salt, np.uint8), hidden_header])
    syndrome.embed(head, head_costs, Alphabet(3, carrier.low, carrier.high), head_digits, PUBLIC_KEY)
    numbers[at] = head
    body = digits.from_bytes(keys.seal(lock.key, payload, header), plan.modulus)
    costs.up[at] = costs.down[at] = np.inf  # lent to the body and given back: a copy of the costs would be large
    try:
        layouts.embed(carrier, numbers, plan, body, lock.key)
    finally:
        costs.up[at], costs.down[at] = head_costs.up, head_costs.down
    return numbers


def extract(carrier: Carrier, key_for: keys.Stretch) -> tuple[bytes, bytes]:
    """The payload and the image's key. `key_for` turns the salt into that key."""
    if len(carrier.numbers) < SMALLEST_CARRIER:
        raise NoMessageError
    head = syndrome.extract(carrier.numbers[head_positions(len(carrier.numbers))], 3, _HEAD_DIGITS, PUBLIC_KEY)
    key = key_for(head[:_SALT_DIGITS].tobytes())
    header_digits = digits.mask(head[_SALT_DIGITS:], 3, keys.subkey(key, "header"), sign=-1)
    header = digits.to_bytes(header_digits, 3, _HEADER.size)
    zero, version, modulus, layout, length = _HEADER.unpack(header)
    if zero == 0 and version > VERSION:
        raise NewerFormatError(
            f"the message is in format {version}, and this stegra reads up to {VERSION}", "upgrade stegra"
        )
    if zero or modulus not in MODULI or length <= keys.TAG_BYTES:
        raise NoMessageError
    body = layouts.extract(carrier, layout, modulus, digits.count(length, modulus), key)
    return keys.unseal(key, digits.to_bytes(body, modulus, length), header), key
