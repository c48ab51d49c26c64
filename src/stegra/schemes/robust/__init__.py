"""A short message that survives recompression, resizing and turning."""

import logging
from contextlib import suppress
from functools import partial
from random import Random, SystemRandom

import numpy as np
from PIL import Image

from stegra.container.payload import FILE_OVERHEAD
from stegra.crypto import keys
from stegra.crypto.keys import Passphrase
from stegra.errors import CapacityError, ImageError, LimitError, NoMessageError, in_units
from stegra.imaging.cover import Cover
from stegra.imaging.formats import pillow
from stegra.schemes.robust import canvas, channel, signature
from stegra.schemes.robust.lattice import FRAMES, STEPS, Frame, Lattice, aspects
from stegra.schemes.robust.masking import Masking
from stegra.schemes.robust.spectrum import analyse
from stegra.schemes.stego import Stego

log = logging.getLogger(__name__)

_NONCE, _LENGTH = 8, 2
_OVERHEAD = _NONCE + _LENGTH + keys.TAG_BYTES
_NAME = 25  # bytes kept aside for a file's name
_PASSES = 4
_MARGIN = 0.17  # the coherence that a simulated send must leave; decoding starts to fail near 0.13


def content(cover: Cover) -> int:
    """The bytes of one incompressible file that fit."""
    frames = _frames(cover.file.size)
    return frames[-1].bytes - _OVERHEAD - 1 - FILE_OVERHEAD - _NAME if frames else 0


def hide_payload(cover: Cover, payload: bytes, passphrase: Passphrase, random: Random | None = None) -> Stego:
    """At the least strength at which the message comes through a simulated send with some margin."""
    frame, surface = _frame_for(cover.file.size, len(payload)), canvas.of(cover)
    luma = _luma(pillow.identify(surface.original))
    spectrum = analyse(luma)
    anchored = signature.anchored(spectrum)
    turn = signature.Turn.of(anchored)
    salt = signature.salt(turn(anchored))
    key = keys.image_key(passphrase, salt)
    lattice = Lattice(frame, aspects(turn.shape(luma.shape))[0], key)
    word, masking = (
        lattice.encode(_sealed(key, (random or SystemRandom()).randbytes(_NONCE), payload, frame)),
        Masking(luma, surface.wet, turn, lattice),
    )
    for step in STEPS[2 * (luma.size < 1e6) :]:
        log.info("embedding at strength %g", step)
        aim, change, now = lattice.aim(lattice.project(turn(spectrum)), word, step), np.zeros_like(spectrum), spectrum
        for _ in range(_PASSES):  # clipping and rounding take some of the change back
            change += turn.back(masking.least_visible(aim - lattice.project(turn(now)))) + signature.shortfall(
                anchored, now
            )
            data, changes = surface.write(change)
            image = pillow.plain(pillow.identify(data))
            now = analyse(_luma(image))
            if np.std(aim - lattice.project(turn(now))) < step / 16 and not signature.shortfall(anchored, now).any():
                break
        log.info("reading the message back through a simulated send")
        readings = (_read(_luma(sent), keys.known(salt, key)) for sent in channel.simulated(image))
        if _read(_luma(image), keys.known(salt, key), now)[0] == payload and all(
            found == payload and coherence >= _MARGIN for found, coherence in readings
        ):
            return Stego(
                data, cover.file.format, "robust", 8 * frame.bytes / luma.size, "pixel", changes, surface.notes
            )
    raise CapacityError(
        "no message would survive being sent in this image", "choose a larger photo, with less pure white or black"
    )


def extract(data: bytes, passphrase: Passphrase) -> bytes:
    log.info("looking for a robust message")
    with suppress(ImageError, LimitError):  # what Pillow cannot decode was never given a robust message
        luma = _luma(pillow.identify(data))
        if min(luma.shape) >= 64 and (payload := _read(luma, partial(keys.image_key, passphrase))[0]):
            return payload
    raise NoMessageError


def _read(luma: np.ndarray, key_for: keys.Stretch, spectrum: np.ndarray | None = None) -> tuple[bytes | None, float]:
    """The payload, if there is one, and how near the image lies to its lattice."""
    spectrum = analyse(luma) if spectrum is None else spectrum
    turn = signature.Turn.of(spectrum)
    key = key_for(signature.salt(turn(spectrum)))
    for frame in FRAMES:
        for aspect in aspects(turn.shape(luma.shape)):
            for sealed, coherence in Lattice(frame, aspect, key).decodings(turn(spectrum)):
                try:
                    padded = keys.unseal(keys.subkey(key, sealed[:_NONCE].hex()), sealed[_NONCE:], b"")
                except NoMessageError:
                    continue
                return padded[_LENGTH:][: int.from_bytes(padded[:_LENGTH])], coherence
    return None, 0


def _sealed(key: bytes, nonce: bytes, payload: bytes, frame: Frame) -> bytes:
    padded = len(payload).to_bytes(_LENGTH) + payload.ljust(frame.bytes - _OVERHEAD, b"\0")
    return nonce + keys.seal(keys.subkey(key, nonce.hex()), padded, b"")


def _luma(image: Image.Image) -> np.ndarray:
    return np.asarray(pillow.plain(image).convert("L"))


def _frames(size: tuple[int, int]) -> list[Frame]:
    return [frame for frame in FRAMES if size[0] * size[1] >= frame.least_pixels and max(size) <= 5 * min(size)]


def _frame_for(size: tuple[int, int], payload: int) -> Frame:
    frames = _frames(size)
    if not frames:
        raise CapacityError(
            "the image is too small or too narrow for a robust message", "use a photo of at least 360 × 360 pixels"
        )
    if payload > (most := frames[-1].bytes - _OVERHEAD):
        larger = ", use a photo of 2 MP or more" * (payload <= FRAMES[-1].bytes - _OVERHEAD)
        raise CapacityError(
            f"the secret needs {in_units(payload)} once packed, but this cover's robust message holds {in_units(most)}",
            f"shorten it{larger}, or go without --robust and send the result as a file",
        )
    return min((f for f in frames if payload <= f.bytes - _OVERHEAD), key=lambda f: (f.bytes, -f.spread))
