"""The page's own words.

An error's message says what happened, and suits any front end. Its hint is advice for the command, and may name an
option. So the page takes the message, and chooses its own advice by the error's class or by the step that failed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from stegra.errors import (
    CapacityError,
    ImageError,
    IncompleteAlbumError,
    MissingExtraError,
    NoMessageError,
    OccupiedError,
    StegoError,
)
from stegra.forensics.vetting import DetectableError
from stegra.imaging.cover import LOCATION_NOTE
from stegra.support.words import as_sentence

_ADVICE: dict[type, str] = {
    CapacityError: "choose a larger or more detailed photo, add more photos, or hide less",
    DetectableError: "choose another photo",
    OccupiedError: "start from a fresh photo, or replace that message",
    ImageError: "choose another image, or save this one as an ordinary JPEG or PNG",
    IncompleteAlbumError: "add the other photos that came with it, as the original files",
    MissingExtraError: "install it as the README says, and start the page again",
}
_NOTES = {LOCATION_NOTE: "the cover's location was removed"}


class AdvisedError(StegoError):
    """Its hint was written for the page."""


@contextmanager
def advising(advice: str, kind: type[StegoError] = StegoError) -> Iterator[None]:
    """An error of this kind gets this advice."""
    try:
        yield
    except kind as error:
        raise AdvisedError(str(error), advice) from None


def failure(error: StegoError) -> dict[str, Any]:
    """`consent` is the choice on the page that might get past it."""
    consent = None
    if isinstance(error, OccupiedError):
        consent = "replace"
    elif isinstance(error, CapacityError | DetectableError):
        consent = "anyway"
    return {"message": sentence(str(error)), "advice": sentence(_advice(error)), "consent": consent}


def note(text: str) -> str:
    """One of a stego image's notes."""
    return sentence(_NOTES.get(text, text))


def sentence(text: str) -> str:
    """A message may start with a file's name, which keeps its case."""
    if not text:
        return ""
    starts_with_name = "." in text.partition(" ")[0]
    return f"{text}." if starts_with_name else as_sentence(text)


def _advice(error: StegoError) -> str:
    if isinstance(error, AdvisedError) or type(error) is NoMessageError:  # the latter's names no option
        return error.hint
    return next((_ADVICE[kind] for kind in type(error).__mro__ if kind in _ADVICE), "")
