"""Hiding destroys the message that a cover already holds. That must not happen by surprise."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from stegra.container.envelope import NewerFormatError
from stegra.crypto import credentials
from stegra.crypto.credentials import Credential
from stegra.errors import OccupiedError, StegoError
from stegra.imaging import files
from stegra.imaging.cover import CoverOptions, open_cover
from stegra.imaging.formats.bitmap import Bitmap
from stegra.schemes import registry
from stegra.schemes.stego import Stego
from stegra.support.threads import in_background

AnyStego = TypeVar("AnyStego", bound=Stego)


@dataclass(frozen=True)
class _Erasure:
    """Of a message that would outlive a new one."""

    erased: Callable[[bytes], bytes]
    note: str


def guarded(
    hide: Callable[[bytes], AnyStego], cover: bytes, credential: Credential, may_replace: bool, is_robust: bool = False
) -> AnyStego:
    """`hide(cover)`, unless the cover holds a message that it would spoil. Few do, so both are tried at once.

    A new message overwrites an ordinary one. A robust one or a StegOT picture would outlive it, and is erased first.
    """

    def look() -> list[_Erasure]:
        if may_replace:
            return _erasures(cover, credential, is_robust)
        check_unused(cover, credential, is_robust)
        return []

    looking = in_background(look)
    try:
        stego = hide(cover)
    except StegoError:
        if not looking.result():
            raise
    if not (erasures := looking.result()):
        return stego
    for erasure in erasures:
        cover = erasure.erased(cover)
    stego = hide(cover)
    return replace(stego, notes=(*(erasure.note for erasure in erasures), *stego.notes))


def check_unused(cover: bytes, credential: Credential, is_robust: bool = False) -> None:
    if _holds_message(cover, credential):
        whose = "for this recipient" if isinstance(credential, tuple) else "under this passphrase"
        problem = f"the cover already holds a message {whose}, and hiding would destroy it"
    elif not _bears_unwanted_mark(cover, credential, is_robust):
        return
    elif is_robust:
        problem = "the cover already holds a robust message, and another would destroy it"
    else:
        problem = "the cover already holds a robust message, which may be for this recipient"
    raise OccupiedError(problem, "start from a fresh photo, or pass --replace")


def _erasures(cover: bytes, credential: Credential, is_robust: bool) -> list[_Erasure]:
    def without_robust_message(data: bytes) -> bytes:
        from stegra.schemes.robust import writing

        opened = open_cover(data, CoverOptions(keep_location=True))
        return writing.erased(opened, credential, _minds_any_mark(credential, is_robust))

    erasures = []
    if _has_robust_message(cover, credential, is_robust):
        erasures.append(_Erasure(without_robust_message, "the cover's robust message was erased"))
    if _has_beacon(cover):
        erasures.append(_Erasure(_without_beacon, "the cover's StegOT picture was erased"))
    return erasures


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


def _has_beacon(cover: bytes) -> bool:
    with suppress(StegoError):
        kind = files.kind_of(cover)
        if kind.is_rewritable and not kind.is_lossy:
            from stegra.schemes import beacon

            return beacon.is_in(_bitmap(cover))
    return False


def _without_beacon(cover: bytes) -> bytes:
    from stegra.schemes import beacon

    return beacon.erased(_bitmap(cover))


def _bitmap(cover: bytes) -> Bitmap:
    return files.read_bitmap(cover, files.kind_of(cover).format)
