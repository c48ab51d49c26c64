"""What may stand where a passphrase goes: a passphrase, a Key, or public keys and identities."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias, Union

from stegra import limits
from stegra.crypto import keys
from stegra.crypto.keys import Key, Passphrase
from stegra.errors import InputError, NoMessageError

if TYPE_CHECKING:
    from stegra.crypto.recipients import Identity, Recipient

Party: TypeAlias = Union["Recipient", "Identity"]
Credential: TypeAlias = Passphrase | tuple[Party, ...]
GivenCredential: TypeAlias = Passphrase | Party | Sequence[Party]

_PUBLIC_KEY = re.compile(r"\s*(age1[a-z0-9]{58}\s*$|ssh-ed25519 AAAA)")


def for_hiding(given: GivenCredential) -> Credential:
    """Each recipient once. An identity stays one, so that it can notice a message that the cover already holds."""
    if isinstance(given, str) and _PUBLIC_KEY.match(given):
        raise InputError(
            "the passphrase is a public key, so anyone who knows that key could reveal the message",
            "give it with -r, or as stegra.Recipient(text)",
        )
    credential = _checked(given)
    if not isinstance(credential, tuple):
        return credential
    parties = tuple({party.recipient: party for party in credential}.values())
    limits.check_recipients(len(parties))
    return parties


def for_revealing(given: GivenCredential) -> Credential:
    credential = _checked(given)
    if isinstance(credential, tuple) and len(identities(credential)) < len(credential):
        raise InputError("a public key can hide a message, but not reveal one", "give the identity that it belongs to")
    return credential


def can_reveal(credential: Credential) -> bool:
    return not isinstance(credential, tuple) or bool(identities(credential))


def identities(parties: tuple[Party, ...]) -> list["Identity"]:
    from stegra.crypto.recipients import Identity

    return [party for party in parties if isinstance(party, Identity)]


def recipient_count(credential: Credential) -> int:
    return len(credential) if isinstance(credential, tuple) else 0


def no_message(credential: Credential) -> NoMessageError:
    """What to say when nothing opens."""
    if isinstance(credential, tuple):
        return NoMessageError(
            "no message found: it is for another identity, the image holds no message, "
            "or it was re-saved or edited after hiding",
            "check which public key the sender used, and ask for the original file, sent as a file and not as a photo",
        )
    if isinstance(credential, str) and credential != credential.rstrip():
        return NoMessageError(hint="the passphrase ends in a trailing space, which counts: that is the likely cause")
    return NoMessageError()


def _checked(given: GivenCredential) -> Credential:
    if isinstance(given, str | Key):
        keys.check(given)
        return given
    from stegra.crypto.recipients import Identity, Recipient

    parties = tuple(given) if isinstance(given, list | tuple) else (given,)
    for party in parties:
        if not isinstance(party, Recipient | Identity):
            raise TypeError(
                "a passphrase is a str, a stegra.Key, or one or more of stegra.Recipient and stegra.Identity, "
                f"not {type(party).__name__}"
            )
    if not parties:
        raise InputError("the list of recipients or identities is empty")
    return parties
