"""Find a robust message in a picture."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image

from stegra.crypto import keys
from stegra.crypto.keys import Passphrase
from stegra.errors import ImageError, LimitError, NoMessageError
from stegra.imaging import view
from stegra.imaging.formats import pillow
from stegra.schemes.robust import signature
from stegra.schemes.robust.lattice import FRAMES, Frame, Lattice, aspects
from stegra.schemes.robust.spectrum import analyse

NONCE, _LENGTH = 8, 2
OVERHEAD = NONCE + _LENGTH + keys.TAG_BYTES
_SMALLEST_SIDE = 64


@dataclass(frozen=True)
class Reading:
    payload: bytes
    key: bytes
    lattice: Lattice
    step: float
    coherence: float
    """How near the picture lies to the lattice."""


def find(data: bytes, passphrase: Passphrase, screened: bool = False) -> Reading | None:
    """`screened` first makes a test that needs no key, and so spares most photos the key stretching."""
    try:
        luma = luma_of(data)
    except (ImageError, LimitError):  # what Pillow cannot decode was never given a robust message
        return None
    if min(luma.shape) < _SMALLEST_SIDE or (
        screened and not signature.may_be_anchored(analyse(luma, signature.COUNTS))
    ):
        return None
    return read(luma, partial(keys.image_key, passphrase))


def read(luma: np.ndarray, key_for: keys.Stretch, spectrum: np.ndarray | None = None) -> Reading | None:
    spectrum = analyse(luma) if spectrum is None else spectrum
    turn = signature.Turn.of(spectrum)
    turned = turn(spectrum)
    key = key_for(signature.salt(turned))
    for frame in FRAMES:
        for aspect in aspects(turn.shape(luma.shape)):
            lattice = Lattice(frame, aspect, key)
            for sealed_bytes, step, coherence in lattice.decodings(turned):
                if payload := _unsealed(key, sealed_bytes):
                    return Reading(payload, key, lattice, step, coherence)
    return None


def luma_of(data: bytes) -> np.ndarray:
    """Of the samples as they are stored, whatever their colour space."""
    if data.startswith(b"\xff\xd8") and (image := pillow.identify(data)).mode != "CMYK":
        return luma_of_image(pillow.load(image))
    return luma_of_image(view.as_stored(data, with_profile=False).image())


def luma_of_image(image: Image.Image) -> np.ndarray:
    return np.asarray(image.convert("L"))


def sealed(key: bytes, nonce: bytes, payload: bytes, frame: Frame) -> bytes:
    padded = len(payload).to_bytes(_LENGTH) + payload.ljust(frame.bytes - OVERHEAD, b"\0")
    return nonce + keys.seal(keys.subkey(key, nonce.hex()), padded, b"")


def _unsealed(key: bytes, data: bytes) -> bytes | None:
    try:
        padded = keys.unseal(keys.subkey(key, data[:NONCE].hex()), data[NONCE:], b"")
    except NoMessageError:
        return None
    return padded[_LENGTH:][: int.from_bytes(padded[:_LENGTH])]
