"""Public keys and identities from the command line, or else the passphrase."""

import os
import re
from functools import partial
from typing import TYPE_CHECKING

import click

import stegra
from stegra import limits
from stegra.cli import passphrase, streams
from stegra.cli.streams import STANDARD_STREAM
from stegra.errors import InputError
from stegra.support.filenames import one_line

if TYPE_CHECKING:
    from stegra.crypto.credentials import Credential
    from stegra.crypto.recipients import Identity, Recipient

_KEY = re.compile(r"^\s*age1\w+\s*$|AGE-SECRET-KEY-1| AAAA|-----BEGIN", re.IGNORECASE)


def for_hiding(recipients: tuple[str, ...], passphrase_file: str | None) -> "Credential":
    if not recipients:
        return passphrase.for_hiding(passphrase_file)
    if passphrase_file:
        raise click.UsageError("give recipients or a passphrase, not both.")
    return public_keys(recipients)


def for_revealing(identities: tuple[str, ...], passphrase_file: str | None) -> "Credential":
    """With identities, the passphrase is that of an encrypted SSH key."""
    if not identities:
        return passphrase.for_revealing(passphrase_file)
    return tuple(identity for argument in identities for identity in _identities(argument, passphrase_file))


def public_keys(arguments: tuple[str, ...]) -> tuple["Recipient", ...]:
    """Each once."""
    keys = tuple(dict.fromkeys(recipient for argument in arguments for recipient in _recipients(argument)))
    limits.check_recipients(len(keys))
    return keys


def _recipients(argument: str) -> list["Recipient"]:
    """A key wins over a file of the same name, which anyone might have put there."""
    if argument == STANDARD_STREAM:
        return stegra.Recipient.all_in(streams.read(limits.KEY_FILE_BYTES), "standard input")
    try:
        return [stegra.Recipient(argument)]
    except InputError:
        if _is_key_and_no_file(argument):
            raise
    return stegra.Recipient.load_all(argument)


def _identities(argument: str, passphrase_file: str | None) -> list["Identity"]:
    if _is_key_and_no_file(argument):
        raise InputError("-i takes the name of an identity's file, and not a key")
    name = "standard input" if argument == STANDARD_STREAM else argument
    ask = partial(passphrase.for_revealing, passphrase_file, f"{one_line(name)} is encrypted.\nPassphrase: ")
    if argument == STANDARD_STREAM:
        return stegra.Identity.all_in(streams.read(limits.KEY_FILE_BYTES), name, ask)
    return stegra.Identity.load_all(argument, ask)


def _is_key_and_no_file(argument: str) -> bool:
    """Such an argument is never repeated in a message, since it may be a private key."""
    return bool(_KEY.search(argument)) and not os.path.exists(argument)
