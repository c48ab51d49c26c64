"""X25519 between a fresh key and a recipient's. The fresh public key travels as 32 uniform bytes.

A plain public key is a point of one subgroup of one curve, which only a 32nd of all strings of 256 bits are. Its
Elligator 2 representative (Bernstein, Hamburg, Krasnova and Lange, 2013) may be any string.
"""

from dataclasses import dataclass, field
from random import Random

import monocypher
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from stegra.crypto.recipients import Identity, Recipient

REPRESENTATIVE_BYTES = 32


@dataclass(frozen=True)
class Ephemeral:
    representative: bytes
    private: bytes = field(repr=False)

    @classmethod
    def new(cls, random: Random) -> "Ephemeral":
        return cls(*monocypher.elligator_key_pair(random.randbytes(32)))

    def shared_with(self, recipient: Recipient) -> bytes:
        return _derived(monocypher.x25519(self.private, recipient.public), self.representative, recipient)


def shared_key(identity: Identity, representative: bytes) -> bytes:
    """What `Ephemeral.shared_with` gave the sender."""
    point = monocypher.x25519(identity.private, monocypher.elligator_map(representative))
    return _derived(point, representative, identity.recipient)


def _derived(point: bytes, representative: bytes, recipient: Recipient) -> bytes:
    return HKDF(SHA256(), 32, salt=representative + recipient.public, info=b"stegra recipient").derive(point)
