"""Lay a payload into a carrier, and find it again: a public salt, an encrypted header and a sealed body."""

import math
import struct
from itertools import chain

import numpy as np

from stegra import limits
from stegra.carriers.base import Carrier
from stegra.coding import digits, syndrome
from stegra.coding.probabilities import Alphabet
from stegra.container import layouts
from stegra.container.layouts import PUBLIC_KEY, Plan, head_positions
from stegra.container.locks import HEAD_DIGITS, SALT_DIGITS, KeySearch, Lock
from stegra.crypto import keys
from stegra.errors import CapacityError, NoMessageError, StegoError

VERSION = 1
"""Of the header. Format 2 writes it too, so that what needs nothing new opens in the first release."""
MODULI = (3, 5, 7, 11, 13, 17, 23, 31, 47, 67, 97, 127)
SMALLEST_CARRIER = 1024
HEAD_BITS = HEAD_DIGITS * math.log2(3)
OVERHEAD = math.ceil(HEAD_BITS / 8) + keys.TAG_BYTES
"""Bytes embedded besides the payload, under a passphrase."""

_HEADER = struct.Struct(">IBBBI")  # zero, version, modulus, layout + 8 · recipients, length of the sealed body
_LAYOUTS = 8


class NewerFormatError(StegoError):
    """The passphrase opens the header, but a later release wrote it."""


def recipient_bytes(recipients: int) -> int:
    """What they take of a cover's capacity: a further head each."""
    return recipients * math.ceil(HEAD_BITS / 8)


def check_recipients(carrier: Carrier, recipients: int) -> None:
    most = layouts.most_heads(len(carrier.numbers)) - 1
    if recipients > most:
        raise CapacityError(
            f"the image is too small for {recipients} recipients: it has room for {most}", "choose a larger photo"
        )


def embed(carrier: Carrier, plan: Plan, payload: bytes, lock: Lock) -> np.ndarray:
    """The carrier's numbers with the payload in them. Raises ForbiddenChangeError if the plan is too tight."""
    recipients = lock.heads - 1
    check_recipients(carrier, recipients)
    numbers = carrier.numbers.copy()
    costs = plan.costs
    header = _HEADER.pack(0, VERSION, plan.modulus, plan.layout + _LAYOUTS * recipients, len(payload) + keys.TAG_BYTES)
    hidden_header = digits.mask(digits.from_bytes(header, 3), 3, keys.subkey(lock.key, "header"))
    head_digits = np.insert(np.frombuffer(lock.salt, np.uint8), SALT_DIGITS, hidden_header).reshape(lock.heads, -1)
    heads = [head_positions(len(numbers), index) for index in range(lock.heads)]
    for at, wanted in zip(heads, head_digits, strict=True):
        head = numbers[at]
        syndrome.embed(head, costs.take(at), Alphabet(3, carrier.low, carrier.high), wanted, PUBLIC_KEY)
        numbers[at] = head
    body = digits.from_bytes(keys.seal(lock.key, payload, header), plan.modulus)
    at = np.concatenate(heads)
    head_costs = costs.take(at)
    costs.up[at] = costs.down[at] = np.inf  # lent to the body and given back: a copy of the costs would be large
    try:
        layouts.embed(carrier, numbers, plan, body, lock.key, lock.heads)
    finally:
        costs.up[at], costs.down[at] = head_costs.up, head_costs.down
    return numbers


def extract(carrier: Carrier, key_search: KeySearch) -> tuple[bytes, bytes]:
    """The payload and the image's key."""
    size = len(carrier.numbers)
    if size < SMALLEST_CARRIER:
        raise NoMessageError
    first = read_head(carrier, 0)
    most_heads = min(layouts.most_heads(size), 1 + limits.RECIPIENTS)
    further = (read_head(carrier, index).tobytes() for index in range(1, most_heads))
    for key in key_search(chain([first[:SALT_DIGITS].tobytes()], further)):
        header_digits = digits.mask(first[SALT_DIGITS:], 3, keys.subkey(key, "header"), sign=-1)
        header = digits.to_bytes(header_digits, 3, _HEADER.size)
        if header.startswith(bytes(4)):
            return _opened(carrier, header, key), key
    raise NoMessageError


def read_head(carrier: Carrier, index: int) -> np.ndarray:
    """What anyone can read, without a key."""
    return syndrome.extract(carrier.numbers[head_positions(len(carrier.numbers), index)], 3, HEAD_DIGITS, PUBLIC_KEY)


def _opened(carrier: Carrier, header: bytes, key: bytes) -> bytes:
    _, version, modulus, layout_and_recipients, length = _HEADER.unpack(header)
    if version > VERSION:
        raise NewerFormatError(
            f"the message has a header of format {version}, which a later stegra wrote", "upgrade stegra"
        )
    if modulus not in MODULI or length <= keys.TAG_BYTES:
        raise NoMessageError
    recipients, layout = divmod(layout_and_recipients, _LAYOUTS)
    body = layouts.extract(carrier, layout, modulus, digits.count(length, modulus), key, 1 + recipients)
    return keys.unseal(key, digits.to_bytes(body, modulus, length), header)
