"""A frame's bytes: a nonce, and the payload sealed under a key that the nonce makes fresh.

For a recipient, the nonce is an ephemeral public key, and the lattice's key comes from the recipient's public key.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from stegra.crypto import keys
from stegra.crypto.credentials import Credential, Party
from stegra.crypto.keys import Key
from stegra.errors import NoMessageError

_NONCE, _RECIPIENT_NONCE, _LENGTH = 8, 32, 2


@dataclass(frozen=True)
class Opener:
    lattice_key: keys.Stretch
    nonce_bytes: int
    sealing_key: Callable[[bytes, bytes], bytes] | None
    """(the lattice's key, the nonce) -> the key of the sealed part. A public key alone has none."""

    def unsealed(self, key: bytes, data: bytes) -> bytes | None:
        assert self.sealing_key
        try:
            padded = keys.unseal(self.sealing_key(key, data[: self.nonce_bytes]), data[self.nonce_bytes :], b"")
        except NoMessageError:
            return None
        return padded[_LENGTH:][: int.from_bytes(padded[:_LENGTH])]


@dataclass(frozen=True)
class Seal:
    """The keys of one new message."""

    salt: bytes
    lattice_key: bytes
    nonce: bytes
    sealing_key: bytes

    @classmethod
    def new(cls, credential: Credential, salt: bytes, random: Random) -> "Seal":
        if not isinstance(credential, tuple):
            key = keys.image_key(credential, salt)
            nonce = random.randbytes(_NONCE)
            return cls(salt, key, nonce, _freshened(key, nonce))
        from stegra.crypto.agreement import Ephemeral

        (party,) = credential
        ephemeral = Ephemeral.new(random)
        return cls(salt, _lattice_key(party, salt), ephemeral.representative, ephemeral.shared_with(party.recipient))

    def sealed(self, payload: bytes, size: int) -> bytes:
        padded = (len(payload).to_bytes(_LENGTH) + payload).ljust(size - len(self.nonce) - keys.TAG_BYTES, b"\0")
        return self.nonce + keys.seal(self.sealing_key, padded, b"")

    def opener(self) -> Opener:
        """For reading back."""
        key_for = keys.known(self.nonce, self.sealing_key)
        return Opener(keys.known(self.salt, self.lattice_key), len(self.nonce), lambda key, nonce: key_for(nonce))


def overhead(recipients: int) -> int:
    """The bytes of a frame that are not the payload's."""
    return (_RECIPIENT_NONCE if recipients else _NONCE) + _LENGTH + keys.TAG_BYTES


def openers(credential: Credential) -> list[Opener]:
    if isinstance(credential, tuple):
        return [_opener_of(party) for party in credential]
    return [Opener(partial(keys.image_key, credential), _NONCE, _freshened)]


def _opener_of(party: Party) -> Opener:
    from stegra.crypto.agreement import shared_key
    from stegra.crypto.recipients import Identity

    if not isinstance(party, Identity):
        return Opener(partial(_lattice_key, party), _RECIPIENT_NONCE, None)
    return Opener(partial(_lattice_key, party), _RECIPIENT_NONCE, lambda key, nonce: shared_key(party, nonce))


def _lattice_key(party: Party, salt: bytes) -> bytes:
    return keys.image_key(Key(party.recipient.public), salt)


def _freshened(key: bytes, nonce: bytes) -> bytes:
    return keys.subkey(key, nonce.hex())
