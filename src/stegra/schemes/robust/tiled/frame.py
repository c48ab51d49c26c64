"""A frame's bytes: a version, a salt, the sealed payload and a checksum. And the code that protects them."""

import math
from random import Random

import numpy as np

from stegra.coding import correction
from stegra.coding.correction import CHECKSUM_BYTES
from stegra.container.envelope import NewerFormatError
from stegra.crypto import credentials, keys
from stegra.crypto.credentials import Credential
from stegra.errors import NoMessageError
from stegra.schemes.base import Message
from stegra.schemes.robust.tiled import tile

VERSION = 1
SIZES = (104, 168, 232, 262)
"""Bytes. A reader tries each."""

_SALT, _RECIPIENT_SALT = 8, 32
_PATHS = 64
_GAP = 1.2  # dB between the capacity of a Gaussian channel and where the decoder nearly always succeeds


def size_for(payload: int, recipients: int) -> int | None:
    """The smallest frame that holds it."""
    return next((size for size in SIZES if payload <= size - overhead(recipients)), None)


def overhead(recipients: int) -> int:
    """With a byte each for the version and the payload's length."""
    return 2 + (_RECIPIENT_SALT if recipients else _SALT) + keys.TAG_BYTES + CHECKSUM_BYTES


def least_snr(size: int) -> float:
    """Of the symbols, in dB, for a frame of this size to decode."""
    return 10 * math.log10(2 ** (2 * 8 * size / tile.CODED) - 1) + _GAP


def sealed(payload: bytes, size: int, credential: Credential, random: Random) -> bytes:
    """Under a fresh salt. For a recipient, that is an ephemeral public key."""
    if isinstance(credential, tuple):
        from stegra.crypto.agreement import Ephemeral

        ephemeral = Ephemeral.new(random)
        salt, key = ephemeral.representative, ephemeral.shared_with(credential[0].recipient)
    else:
        salt = random.randbytes(_SALT)
        key = _stretched(credential, salt)
    header = bytes([VERSION]) + salt
    padded = (bytes([len(payload)]) + payload).ljust(size - len(header) - keys.TAG_BYTES - CHECKSUM_BYTES, b"\0")
    return correction.with_checksum(header + keys.seal(key, padded, header))


def opened(frame: bytes, credential: Credential) -> Message | None:
    if frame[0] != VERSION:
        raise NewerFormatError(
            f"the image holds a robust message of version {frame[0]}, which a later stegra wrote", "upgrade stegra"
        )
    end = 1 + (_RECIPIENT_SALT if isinstance(credential, tuple) else _SALT)
    header, body = frame[:end], frame[end:-CHECKSUM_BYTES]
    for key in _keys(credential, header[1:]):
        try:
            padded = keys.unseal(key, body, header)
        except NoMessageError:
            continue
        if payload := padded[1:][: padded[0]]:
            return Message(payload, key)
    return None


def encoded(frame: bytes) -> np.ndarray:
    """[CODED] bits."""
    return correction.encode_frame(frame, tile.CODED)


def decoded(llrs: np.ndarray) -> bytes | None:
    """The frame whose checksum holds. It needs no key, so a passphrase is stretched only once."""
    for size in SIZES:
        if frame := correction.decode_frame(llrs, size, _PATHS):
            return frame
    return None


def _keys(credential: Credential, salt: bytes) -> list[bytes]:
    if not isinstance(credential, tuple):
        return [_stretched(credential, salt)]
    from stegra.crypto.agreement import shared_key

    return [shared_key(identity, salt) for identity in credentials.identities(credential)]


def _stretched(passphrase: keys.Passphrase, salt: bytes) -> bytes:
    return keys.image_key(passphrase, b"tiled" + salt)
