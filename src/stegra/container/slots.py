"""For recipients, the salt runs on into further heads, and carries the image's key to each of them."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from random import Random

import numpy as np

from stegra.coding import digits
from stegra.container.locks import HEAD_DIGITS, SALT_DIGITS
from stegra.crypto import agreement, keys
from stegra.crypto.recipients import Identity, Recipient

_REPRESENTATIVE_DIGITS = SALT_DIGITS + HEAD_DIGITS  # 351 bits for 256, so the bias is under 2⁻⁹⁵


def salt_and_key(recipients: Sequence[Recipient], random: Random) -> tuple[bytes, bytes]:
    """The key comes from a seed. Each recipient's slot is that seed, masked with the key that the two sides share.

    The seed is chosen so that the first slot is all zeros, and need not travel.
    """
    ephemeral = agreement.Ephemeral.new(random)
    first, *others = (ephemeral.shared_with(recipient) for recipient in recipients)
    seed = _unmasked(bytes(HEAD_DIGITS), first)
    slots = b"".join(digits.mask(seed, 3, shared).tobytes() for shared in others)
    representative = digits.unbiased(ephemeral.representative, 3, _REPRESENTATIVE_DIGITS, random)
    return representative + slots, _key_of(seed)


def keys_of(identities: Sequence[Identity], salts: Iterator[bytes]) -> Iterator[bytes]:
    representative = digits.from_unbiased(b"".join(islice(salts, 2)), 3, agreement.REPRESENTATIVE_BYTES)
    shared_keys = [agreement.shared_key(identity, representative) for identity in identities]
    for slot in chain([bytes(HEAD_DIGITS)], salts):
        for shared in shared_keys:
            yield _key_of(_unmasked(slot, shared))


def _unmasked(slot: bytes, shared: bytes) -> np.ndarray:
    return digits.mask(np.frombuffer(slot, np.uint8), 3, shared, sign=-1)


def _key_of(seed: np.ndarray) -> bytes:
    return keys.subkey(seed.tobytes(), "image")
