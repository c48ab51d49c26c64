"""X25519 public keys and identities, in the text forms of age and of OpenSSH."""

import codecs
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import bech32
from cryptography.exceptions import InvalidTag, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    PublicFormat,
    SSHPrivateKeyTypes,
    load_ssh_private_key,
    load_ssh_public_key,
)
from nacl.bindings import crypto_sign_ed25519_pk_to_curve25519, crypto_sign_ed25519_sk_to_curve25519
from nacl.exceptions import CryptoError

from stegra import limits
from stegra.errors import InputError, OutputError
from stegra.support import output
from stegra.support.output import AnyPath

Parsed = TypeVar("Parsed")
SshPassphrase = str | Callable[[], str] | None
"""A function is called only if the key is encrypted."""

_PUBLIC, _SECRET = "age", "age-secret-key-"  # Bech32's human-readable parts
_PRIME = 2**255 - 19
_KINDS = "use an age1 key, as stegra keygen makes, or an ssh-ed25519 key"


class Recipient:
    """Someone's public key, from its text: "age1…" or "ssh-ed25519 …". `str` gives the first form."""

    def __init__(self, text: str) -> None:
        text = text.strip()
        if _is_private(text):
            raise InputError("this is a private key, and a recipient is a public one", "give its public key")
        self.public = _of_ssh_public_key(text) if text.startswith("ssh-ed25519 ") else _decoded(text, _PUBLIC)
        if not _is_usable(self.public):
            raise InputError("this public key is not one that any identity has", "ask its owner for it again")

    @classmethod
    def load_all(cls, path: AnyPath) -> list["Recipient"]:
        """From a file with a key on each line. Empty lines and those that start with # are skipped."""
        return cls.all_in(_read(path), path)

    @classmethod
    def all_in(cls, file: bytes, name: AnyPath) -> list["Recipient"]:
        """From a file's content. `name` is for messages."""
        _check_size(file)
        return list(_each_line(file, name, cls))

    @property
    def recipient(self) -> "Recipient":
        """Itself, so that it serves wherever an identity's public half does."""
        return self

    def __str__(self) -> str:
        return _encoded(self.public, _PUBLIC)

    def __repr__(self) -> str:
        return f"Recipient({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipient) and self.public == other.public

    def __hash__(self) -> int:
        return hash(self.public)


class Identity:
    """A private key, which reveals what was hidden for its `recipient`.

    `Identity()` draws a new one, and `Identity("AGE-SECRET-KEY-1…")` makes one again from its `text`.
    """

    def __init__(self, text: str | None = None) -> None:
        self.private = os.urandom(32) if text is None else _decoded(text.strip(), _SECRET)
        public = X25519PrivateKey.from_private_bytes(self.private).public_key().public_bytes_raw()
        self.recipient = Recipient(_encoded(public, _PUBLIC))

    @classmethod
    def load_all(cls, path: AnyPath, passphrase: SshPassphrase = None) -> list["Identity"]:
        """From an identity file of age, or an OpenSSH private key. `passphrase` is for an encrypted SSH key."""
        return cls.all_in(_read(path), path, passphrase)

    @classmethod
    def load(cls, path: AnyPath, passphrase: SshPassphrase = None) -> "Identity":
        """The only identity in a file."""
        first, *others = cls.load_all(path, passphrase)
        if others:
            raise InputError(f"{os.fspath(path)} holds {len(others) + 1} identities", "use Identity.load_all")
        return first

    @classmethod
    def all_in(cls, file: bytes, name: AnyPath, passphrase: SshPassphrase = None) -> list["Identity"]:
        """From a file's content. `name` is for messages."""
        _check_size(file)
        if file.startswith((b"age-encryption.org/", b"-----BEGIN AGE ENCRYPTED")):
            raise InputError(f"{os.fspath(name)} is encrypted with age", "pipe the output of age -d into -i -")
        if b"-----BEGIN " in file:
            return [cls(_encoded(_of_ssh_private_key(file, os.fspath(name), passphrase), _SECRET))]
        return list(_each_line(file, name, cls))

    @property
    def text(self) -> str:
        return _encoded(self.private, _SECRET).upper()

    def as_file(self) -> bytes:
        return f"# public key: {self.recipient}\n{self.text}\n".encode()

    def save(self, path: AnyPath) -> Path:
        """Private to this user. No file is ever replaced, since an identity that is lost cannot be made again."""
        if os.path.isfile(path):
            raise OutputError(f"{os.fspath(path)} exists, and an identity replaces no file", "choose another name")
        return output.write(path, self.as_file(), private=True)

    def __repr__(self) -> str:
        return f"<Identity of {self.recipient}>"


def _encoded(key: bytes, prefix: str) -> str:
    return bech32.bech32_encode(prefix, bech32.convertbits(key, 8, 5) or [])


def _decoded(text: str, prefix: str) -> bytes:
    """No message repeats the text, which may be a private key."""
    found, groups = bech32.bech32_decode(text)
    key = bytes(bech32.convertbits(groups or [], 5, 8, pad=False) or [])
    if found == prefix and len(key) == 32:
        return key
    if found is None and text.lower().startswith(prefix + "1"):
        raise InputError("the key is mistyped or cut short", "copy it again")
    if prefix == _PUBLIC:
        raise InputError("this is not a public key of a kind that stegra knows", _KINDS)
    raise InputError("this is not an identity", "give the private file that stegra keygen or ssh-keygen wrote")


def _is_private(text: str) -> bool:
    return text.lower().startswith(_SECRET) or "PRIVATE KEY-----" in text


def _is_usable(public: bytes) -> bool:
    """A point of low order would give a shared secret that anyone knows, and no identity has an unreduced one."""
    try:
        X25519PrivateKey.generate().exchange(X25519PublicKey.from_public_bytes(public))
    except ValueError:
        return False
    return int.from_bytes(public, "little") < _PRIME


def _of_ssh_public_key(text: str) -> bytes:
    """The same point on the Montgomery curve."""
    try:
        edwards = load_ssh_public_key(text.encode(errors="replace")).public_bytes(Encoding.Raw, PublicFormat.Raw)
        return crypto_sign_ed25519_pk_to_curve25519(edwards)
    except (ValueError, CryptoError):
        raise InputError("the SSH key is mistyped or cut short", "copy it again") from None


def _of_ssh_private_key(file: bytes, name: str, passphrase: SshPassphrase) -> bytes:
    """Its scalar, which X25519 takes as it is."""
    try:
        key = load_ssh_private_key(file, None)
    except TypeError:  # it is encrypted
        key = _unlocked(file, name, passphrase() if callable(passphrase) else passphrase)
    except (ValueError, UnsupportedAlgorithm):
        raise InputError(f"{name} is damaged, or not an OpenSSH private key that stegra can use", _KINDS) from None
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(f"{name} is an SSH key of another kind than ssh-ed25519", _KINDS)
    return crypto_sign_ed25519_sk_to_curve25519(key.private_bytes_raw() + key.public_key().public_bytes_raw())


def _unlocked(file: bytes, name: str, passphrase: str | None) -> SSHPrivateKeyTypes:
    if not passphrase:
        raise InputError(f"{name} is encrypted", "give its passphrase")
    try:
        return load_ssh_private_key(file, passphrase.encode(errors="surrogateescape"))
    except (ValueError, InvalidTag):
        raise InputError(f"the passphrase of {name} is wrong", "give the one that unlocks this SSH key") from None


def _read(path: AnyPath) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(limits.KEY_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {os.fspath(path)}: {error.strerror}") from None


def _check_size(file: bytes) -> None:
    limits.check(len(file), limits.KEY_FILE_BYTES, "the file of keys has {} bytes")


def _each_line(file: bytes, name: AnyPath, parse: Callable[[str], Parsed]) -> Iterator[Parsed]:
    encoding = "utf-16" if file.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig"  # PowerShell's > writes the first
    lines = enumerate(file.decode(encoding, "replace").splitlines(), 1)
    keys = [(number, line) for number, line in lines if line.strip() and not line.lstrip().startswith("#")]
    if not keys:
        raise InputError(f"{os.fspath(name)} holds no key")
    for number, line in keys:
        try:
            yield parse(line)
        except InputError as error:
            raise InputError(f"{os.fspath(name)}, line {number}: {error}", error.hint) from None
