"""Hiding destroys the message that a cover already holds. That must not happen by surprise."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from stegra.container.envelope import NewerFormatError
from stegra.crypto.credentials import Credential
from stegra.errors import InputError, StegoError
from stegra.imaging.cover import CoverOptions, open_cover
from stegra.schemes import registry
from stegra.schemes.stego import Stego
from stegra.support.threads import in_background

AnyStego = TypeVar("AnyStego", bound=Stego)


def guarded(hide: Callable[[bytes], AnyStego], cover: bytes, credential: Credential, may_replace: bool) -> AnyStego:
    """`hide(cover)`, unless the cover opens under the passphrase. Few do, so both are tried at once.

    A new message overwrites an ordinary one. A robust one would outlive it, so that is erased first.
    """
    looking = in_background(lambda: (_holds_robust_message if may_replace else _holds_message)(cover, credential))
    try:
        stego = hide(cover)
    except StegoError:
        if not looking.result():
            raise
    if not looking.result():
        return stego
    if not may_replace:
        raise _refusal(credential)
    from stegra.schemes.robust import writing

    stego = hide(writing.erased(open_cover(cover, CoverOptions(keep_location=True)), credential))
    return replace(stego, notes=("the cover's robust message was erased", *stego.notes))


def check_unused(cover: bytes, credential: Credential) -> None:
    """The refusal of `guarded`, for a caller who must know before it hides."""
    if _holds_message(cover, credential):
        raise _refusal(credential)


def _refusal(credential: Credential) -> InputError:
    whose = "for this recipient" if isinstance(credential, tuple) else "under this passphrase"
    return InputError(
        f"the cover already holds a message {whose}, and hiding would destroy it",
        "start from a fresh photo, or pass --replace",
    )


def _holds_message(cover: bytes, credential: Credential) -> bool:
    try:
        return registry.find(cover, credential, is_quick=True) is not None
    except NewerFormatError:
        return True
    except StegoError:  # hiding says what is wrong with the cover
        return False


def _holds_robust_message(cover: bytes, credential: Credential) -> bool:
    from stegra.schemes.robust import reading

    with suppress(StegoError):
        return reading.find(cover, credential, screened=True) is not None
    return False
