"""Hiding destroys the message that a cover already holds. That must not happen by surprise."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from stegra.container.envelope import NewerFormatError
from stegra.crypto import credentials
from stegra.crypto.credentials import Credential
from stegra.errors import InputError, StegoError
from stegra.imaging.cover import CoverOptions, open_cover
from stegra.schemes import registry
from stegra.schemes.stego import Stego
from stegra.support.threads import in_background

AnyStego = TypeVar("AnyStego", bound=Stego)


def guarded(
    hide: Callable[[bytes], AnyStego], cover: bytes, credential: Credential, may_replace: bool, is_robust: bool = False
) -> AnyStego:
    """`hide(cover)`, unless the cover holds a message that it would spoil. Few do, so both are tried at once.

    A new message overwrites an ordinary one. A robust one would outlive it, so that is erased first.
    """
    look = _has_robust_message if may_replace else _refusal
    looking = in_background(lambda: look(cover, credential, is_robust))
    try:
        stego = hide(cover)
    except StegoError:
        if not looking.result():
            raise
    if not (found := looking.result()):
        return stego
    if isinstance(found, InputError):
        raise found
    from stegra.schemes.robust import writing

    opened = open_cover(cover, CoverOptions(keep_location=True))
    stego = hide(writing.erased(opened, credential, _minds_any_mark(credential, is_robust)))
    return replace(stego, notes=("the cover's robust message was erased", *stego.notes))


def check_unused(cover: bytes, credential: Credential) -> None:
    """The refusal of `guarded`, for a caller who must know before it hides."""
    if refusal := _refusal(cover, credential, is_robust=False):
        raise refusal


def _refusal(cover: bytes, credential: Credential, is_robust: bool) -> InputError | None:
    if _holds_message(cover, credential):
        whose = "for this recipient" if isinstance(credential, tuple) else "under this passphrase"
        problem = f"the cover already holds a message {whose}, and hiding would destroy it"
    elif not _bears_unwanted_mark(cover, credential, is_robust):
        return None
    elif is_robust:
        problem = "the cover already holds a robust message, and another would destroy it"
    else:
        problem = "the cover already holds a robust message, which may be for this recipient"
    return InputError(problem, "start from a fresh photo, or pass --replace")


def _minds_any_mark(credential: Credential, is_robust: bool) -> bool:
    """Two tiled marks jam each other, whatever their keys. And a public key cannot tell whose a mark is."""
    return is_robust or not credentials.can_reveal(credential)


def _bears_unwanted_mark(cover: bytes, credential: Credential, is_robust: bool) -> bool:
    from stegra.schemes.robust import reading

    return _minds_any_mark(credential, is_robust) and reading.bears_mark(cover)


def _holds_message(cover: bytes, credential: Credential) -> bool:
    try:
        return registry.find(cover, credential, is_quick=True) is not None
    except NewerFormatError:
        return True
    except StegoError:  # hiding says what is wrong with the cover
        return False


def _has_robust_message(cover: bytes, credential: Credential, is_robust: bool) -> bool:
    from stegra.schemes.robust import reading

    if _bears_unwanted_mark(cover, credential, is_robust):
        return True
    with suppress(StegoError):
        return reading.find(cover, credential, is_quick=True) is not None
    return False
