"""Hiding destroys the message that a cover already holds. That must not happen by surprise."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from stegra.container.envelope import NewerFormatError
from stegra.crypto.keys import Passphrase
from stegra.errors import InputError, StegoError
from stegra.imaging.cover import CoverOptions, open_cover
from stegra.schemes import registry
from stegra.schemes.stego import Stego
from stegra.support.threads import in_background

AnyStego = TypeVar("AnyStego", bound=Stego)


def guarded(hide: Callable[[bytes], AnyStego], cover: bytes, passphrase: Passphrase, may_replace: bool) -> AnyStego:
    """`hide(cover)`, unless the cover opens under the passphrase. Few do, so both are tried at once.

    A new message overwrites an ordinary one. A robust one would outlive it, so that is erased first.
    """
    looking = in_background(lambda: (_holds_robust_message if may_replace else _holds_message)(cover, passphrase))
    try:
        stego = hide(cover)
    except StegoError:
        if not looking.result():
            raise
    if not looking.result():
        return stego
    if not may_replace:
        raise InputError(
            "the cover already holds a message under this passphrase, and hiding would destroy it",
            "start from a fresh photo, or pass --replace",
        )
    from stegra.schemes.robust import writing

    stego = hide(writing.erased(open_cover(cover, CoverOptions(keep_location=True)), passphrase))
    return replace(stego, notes=("the cover's robust message was erased", *stego.notes))


def _holds_message(cover: bytes, passphrase: Passphrase) -> bool:
    try:
        return registry.find(cover, passphrase, is_quick=True) is not None
    except NewerFormatError:
        return True
    except StegoError:  # hiding says what is wrong with the cover
        return False


def _holds_robust_message(cover: bytes, passphrase: Passphrase) -> bool:
    from stegra.schemes.robust import reading

    with suppress(StegoError):
        return reading.find(cover, passphrase, screened=True) is not None
    return False
