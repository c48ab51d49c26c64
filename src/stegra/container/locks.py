"""An image's salt and key. For recipients, the salt runs on into further heads, and carries the key to each of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, islice
from random import Random, SystemRandom
from typing import TYPE_CHECKING

import numpy as np

from stegra.coding import digits
from stegra.crypto import credentials, keys
from stegra.crypto.credentials import Credential, GivenCredential
from stegra.support.threads import in_background

if TYPE_CHECKING:
    from stegra.crypto.recipients import Identity, Recipient

SALT_DIGITS = 81
"""Of the first head, whose other digits are the header."""
HEAD_DIGITS = 141

_REPRESENTATIVE_DIGITS = SALT_DIGITS + HEAD_DIGITS  # 351 bits for 256, so the bias is under 2⁻⁹⁵

KeySearch = Callable[[Iterator[bytes]], Iterator[bytes]]
"""The salt, head by head for as long as it is asked for -> the keys that the image may have."""


@dataclass(frozen=True)
class Lock:
    salt: bytes
    """Uniform ternary digits."""
    key: bytes = field(repr=False)

    @classmethod
    def new(cls, passphrase: Credential, random: Random | None = None) -> "Lock":
        """With a fresh salt. A seeded `random` is for experiments that must repeat."""
        source = random or SystemRandom()
        if isinstance(passphrase, tuple):
            return _for_recipients([party.recipient for party in passphrase], source)
        salt = bytes(source.randrange(3) for _ in range(SALT_DIGITS))
        return cls(salt, keys.image_key(passphrase, salt))

    @property
    def heads(self) -> int:
        return 1 + (len(self.salt) - SALT_DIGITS) // HEAD_DIGITS

    def known(self, salts: Iterator[bytes]) -> Iterator[bytes]:
        """The key search for reading back: this salt gives its key, and any other gives none."""
        if b"".join(islice(salts, self.heads)) == self.salt:
            yield self.key


class Locks(Iterator[Lock]):
    """Locks with fresh salts. The first key is stretched in the background, while the caller reads the cover."""

    def __init__(self, passphrase: GivenCredential, random: Random | None = None) -> None:
        credential = credentials.for_hiding(passphrase)
        self.recipients = credentials.recipient_count(credential)
        self._new = partial(Lock.new, credential, random)
        self._ahead = [in_background(self._new)]

    def __next__(self) -> Lock:
        return self._ahead.pop().result() if self._ahead else self._new()


def key_search(credential: Credential) -> KeySearch:
    if isinstance(credential, tuple):
        return partial(_keys_of_identities, credentials.identities(credential))
    key_for = cache(partial(keys.image_key, credential))  # in a grey image, two carriers are the same
    return lambda salts: map(key_for, islice(salts, 1))


def _for_recipients(recipients: Sequence["Recipient"], random: Random) -> Lock:
    """The key comes from a seed. Each recipient's slot is that seed, masked with the key that the two sides share.

    The seed is chosen so that the first slot is all zeros, and need not travel.
    """
    from stegra.crypto.agreement import Ephemeral

    ephemeral = Ephemeral.new(random)
    first, *others = (ephemeral.shared_with(recipient) for recipient in recipients)
    seed = _unmasked(bytes(HEAD_DIGITS), first)
    slots = b"".join(digits.mask(seed, 3, shared).tobytes() for shared in others)
    representative = digits.unbiased(ephemeral.representative, 3, _REPRESENTATIVE_DIGITS, random)
    return Lock(representative + slots, _key_of(seed))


def _keys_of_identities(identities: Sequence["Identity"], salts: Iterator[bytes]) -> Iterator[bytes]:
    from stegra.crypto import agreement

    representative = digits.from_unbiased(b"".join(islice(salts, 2)), 3, agreement.REPRESENTATIVE_BYTES)
    shared_keys = [agreement.shared_key(identity, representative) for identity in identities]
    for slot in chain([bytes(HEAD_DIGITS)], salts):
        for shared in shared_keys:
            yield _key_of(_unmasked(slot, shared))


def _unmasked(slot: bytes, shared: bytes) -> np.ndarray:
    return digits.mask(np.frombuffer(slot, np.uint8), 3, shared, sign=-1)


def _key_of(seed: np.ndarray) -> bytes:
    return keys.subkey(seed.tobytes(), "image")
