"""Hide a robust message with the scheme that survives most, or take one out."""

from random import Random, SystemRandom

from stegra.container.payload import FILE_OVERHEAD
from stegra.crypto import credentials
from stegra.crypto.credentials import Credential
from stegra.errors import InputError
from stegra.imaging.cover import Cover
from stegra.schemes.robust import blankness, reading
from stegra.schemes.robust.lattice import writing as lattice
from stegra.schemes.robust.tiled import erasing, frame
from stegra.schemes.robust.tiled import writing as tiled
from stegra.schemes.stego import RobustStego

_NAME = 25  # bytes kept aside for a file's name


def content(cover: Cover, recipients: int) -> int:
    """The bytes of one incompressible file that fit."""
    fitting = content_at(cover.file.size, recipients)
    return 0 if not fitting or blankness.is_too_blank(cover) else fitting


def content_at(size: tuple[int, int], recipients: int) -> int:
    """Likewise, in any cover of this size that is not blank. The lattice scheme sets that, as it holds no less."""
    _check_recipients(recipients)
    payload = lattice.largest_payload(size, recipients)
    return payload - 1 - FILE_OVERHEAD - _NAME if payload else 0


def hide_payload(cover: Cover, payload: bytes, credential: Credential, random: Random | None = None) -> RobustStego:
    """Tiled, unless the message is too long for that, or for this photo."""
    recipients = credentials.recipient_count(credential)
    _check_recipients(recipients)
    lattice_frame = lattice.frame_for(cover.file.size, len(payload), recipients)
    blankness.check(cover)
    random = random or SystemRandom()
    size = frame.size_for(len(payload), recipients)
    if size and (stego := tiled.hide(cover, payload, size, credential, random)):
        return stego
    if size:
        reason = "to survive a crop unseen, the message needs to be shorter, or the photo larger or more detailed"
    else:
        most = frame.SIZES[-1] - frame.overhead(recipients) - 1
        reason = f"a message of more than {most} bytes, with any file's name, cannot be made to survive a crop"
    return lattice.hide(cover.noting(reason), payload, lattice_frame, credential, random)


def erased(cover: Cover, credential: Credential, any_mark: bool) -> bytes:
    """The cover's file without its robust messages under `credential`. With `any_mark`, other tiled ones go too."""
    if any_mark or reading.opens_mark(cover.file.data, credential):
        cover = erasing.erased(cover)
    return lattice.erased(cover, credential)


def _check_recipients(recipients: int) -> None:
    if recipients > 1:
        raise InputError("a robust message takes only one recipient", "hide it once for each, or go without --robust")
