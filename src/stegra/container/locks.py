"""An image's salt and key. This imports no NumPy, so that key stretching can begin before that does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from random import Random, SystemRandom

from stegra.crypto import credentials, keys
from stegra.crypto.credentials import Credential, GivenCredential
from stegra.support.threads import in_background

SALT_DIGITS = 81
"""Of the first head, whose other digits are the header."""
HEAD_DIGITS = 141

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
            from stegra.container import slots

            return cls(*slots.salt_and_key([party.recipient for party in passphrase], source))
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
        from stegra.container import slots

        return partial(slots.keys_of, credentials.identities(credential))
    key_for = cache(partial(keys.image_key, credential))  # in a grey image, two carriers are the same
    return lambda salts: map(key_for, islice(salts, 1))
