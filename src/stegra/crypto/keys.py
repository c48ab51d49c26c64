"""Passphrases and keys, and the key of one image."""

import hmac
import os
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

from argon2.low_level import ARGON2_VERSION, Type, core, error_to_str, ffi
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV

from stegra.errors import InputError, NoMessageError, StegoError
from stegra.support import threads

TAG_BYTES = 16
_NONCE = bytes(12)  # an image's key seals one message


@dataclass(frozen=True)
class Key:
    """32 random bytes that stand for a passphrase and skip key stretching. `Key()` draws a new one."""

    data: bytes = field(default_factory=lambda: os.urandom(32), repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.data, bytes) or len(self.data) != 32:
            raise InputError("a Key is 32 random bytes", "make one with stegra.Key(), and keep its .data")

    def __bytes__(self) -> bytes:
        return self.data


Passphrase = str | Key
Stretch = Callable[[bytes], bytes]
"""A salt -> the image's key."""


def check(passphrase: Passphrase) -> None:
    if passphrase == "":
        raise InputError("the passphrase is empty", "choose several random words")


def image_key(passphrase: Passphrase, salt: bytes) -> bytes:
    """The key that every other key of one image comes from."""
    if isinstance(passphrase, Key):
        return hmac.digest(passphrase.data, salt, "sha256")
    typed = unicodedata.normalize("NFC", passphrase).encode("utf-8", "surrogatepass")
    return _argon2id(typed, salt)


def _argon2id(password: bytes, salt: bytes) -> bytes:
    """The threads do not change the result. Where other work goes on meanwhile, they would only slow that down."""
    buffers = {"out": bytearray(32), "pwd": bytearray(password), "salt": bytearray(salt)}
    pointers = {name: ffi.from_buffer("uint8_t[]", buffer) for name, buffer in buffers.items()}
    lengths = {f"{name}len": len(buffer) for name, buffer in buffers.items()}
    workers = threads.cores() if threads.is_in_foreground() else 1
    costs = {"t_cost": 3, "m_cost": 64 * 1024, "lanes": 4, "threads": workers, "version": ARGON2_VERSION}
    if status := core(ffi.new("argon2_context *", pointers | lengths | costs), Type.ID.value):
        raise StegoError(f"the passphrase could not be stretched: {error_to_str(status).lower()}")
    return bytes(buffers["out"])


def known(salt: bytes, key: bytes) -> Stretch:
    """Stands for key stretching when reading back: this salt gives its key, and any other a wrong one."""
    return lambda found: key if found == salt else bytes(32)


def subkey(key: bytes, label: str) -> bytes:
    return hmac.digest(key, label.encode(), "sha256")


def seal(key: bytes, payload: bytes, header: bytes) -> bytes:
    return AESGCMSIV(subkey(key, "seal")).encrypt(_NONCE, payload, header)


def unseal(key: bytes, sealed: bytes, header: bytes) -> bytes:
    try:
        return AESGCMSIV(subkey(key, "seal")).decrypt(_NONCE, sealed, header)
    except InvalidTag:
        raise NoMessageError from None
