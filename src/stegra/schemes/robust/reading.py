"""Find a robust message of either scheme in a picture."""

from collections.abc import Iterable

import numpy as np

from stegra.crypto.credentials import Credential
from stegra.errors import ImageError, LimitError, NoMessageError
from stegra.imaging.formats.bitmap import Bitmap
from stegra.schemes.base import Message
from stegra.schemes.robust import planes
from stegra.schemes.robust.lattice import reading as lattice
from stegra.schemes.robust.tiled import demodulation, finding, frame
from stegra.schemes.robust.tiled.finding import Mark

_AS_SENT = (1080, 720)
"""Every message survives being shrunk to this, so a quick search needs no more."""


def find(data: bytes | Bitmap, credential: Credential, is_quick: bool = False) -> Message | None:
    """A quick search leaves out screenshots, and spares most photos the key stretching.

    A full one raises NoMessageError if there is a tiled mark that does not open. That is no secret, so it says why.
    """
    try:
        luma = planes.luma_of(data, _AS_SENT if is_quick else None)
    except (ImageError, LimitError):  # what Pillow cannot decode was never given a robust message
        return None
    tiled = _TiledSearch(credential)
    if is_quick:  # any key stretching comes first, while the caller is still importing
        return _on_a_lattice(luma, credential, screened=True) or tiled.opened(finding.at_a_glance(luma))
    if message := tiled.opened(finding.at_a_glance(luma)) or _on_a_lattice(luma, credential, screened=False):
        return message
    message = tiled.opened(finding.on_a_closer_look(luma))
    if message is None and tiled.frames:
        raise tiled.failure()
    return message


def _on_a_lattice(luma: np.ndarray, credential: Credential, screened: bool) -> Message | None:
    reading = lattice.find(luma, credential, screened)
    return Message(reading.payload, reading.key) if reading else None


def bears_mark(data: bytes) -> bool:
    """Whether the picture is mostly a photo with a tiled mark, under any key."""
    try:
        return any(finding.at_a_glance(planes.luma_of(data, (finding.GLANCE, 0))))
    except (ImageError, LimitError):
        return False


def opens_mark(data: bytes, credential: Credential) -> bool:
    return _TiledSearch(credential).opened(finding.at_a_glance(planes.luma_of(data))) is not None


class _TiledSearch:
    def __init__(self, credential: Credential) -> None:
        self._credential = credential
        self.frames: set[bytes | None] = set()
        """Of the marks so far, with None for one that could not be decoded."""

    def opened(self, marks: Iterable[Mark]) -> Message | None:
        for mark in marks:
            sealed = demodulation.frame_of(mark)
            if sealed and sealed not in self.frames and (message := frame.opened(sealed, self._credential)):
                return message
            self.frames.add(sealed)
        return None

    def failure(self) -> NoMessageError:
        if not any(self.frames):
            return NoMessageError(
                "no message found: the image has a robust message, but too little of it is left to read",
                "ask for a copy that is larger, or less cropped or compressed",
            )
        if isinstance(self._credential, tuple):
            return NoMessageError(
                "no message found: the image's robust message is for another identity, or for a passphrase",
                "check which public key the sender used",
            )
        return NoMessageError(
            "no message found: the image has a robust message, but the passphrase is wrong or it is for a public key",
            "check the passphrase, in which a trailing space counts",
        )
