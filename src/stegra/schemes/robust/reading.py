"""Find a robust message in a picture."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from stegra.crypto.credentials import Credential
from stegra.errors import ImageError, LimitError
from stegra.imaging import view
from stegra.imaging.formats import pillow
from stegra.schemes.robust import sealing, signature
from stegra.schemes.robust.lattice import FRAMES, Lattice, aspects
from stegra.schemes.robust.sealing import Opener
from stegra.schemes.robust.spectrum import analyse

_SMALLEST_SIDE = 64
_BEYOND_CHANCE = 0.11  # coherence: seven standard deviations of what another key gives in the smallest frame


@dataclass(frozen=True)
class Reading:
    payload: bytes
    """Empty if it was found with a public key alone, which shows the lattice but cannot unseal it."""
    key: bytes
    lattice: Lattice
    step: float
    coherence: float
    """How near the picture lies to the lattice."""


def find(data: bytes, credential: Credential, screened: bool = False) -> Reading | None:
    """`screened` first makes a test that needs no key, and so spares most photos the key stretching."""
    try:
        luma = luma_of(data)
    except (ImageError, LimitError):  # what Pillow cannot decode was never given a robust message
        return None
    if min(luma.shape) < _SMALLEST_SIDE or (
        screened and not signature.may_be_anchored(analyse(luma, signature.COUNTS))
    ):
        return None
    spectrum = analyse(luma)
    return next(filter(None, (read(luma, opener, spectrum) for opener in sealing.openers(credential))), None)


def read(luma: np.ndarray, opener: Opener, spectrum: np.ndarray | None = None) -> Reading | None:
    spectrum = analyse(luma) if spectrum is None else spectrum
    turn = signature.Turn.of(spectrum)
    turned = turn(spectrum)
    key = opener.lattice_key(signature.salt(turned))
    for frame in FRAMES:
        for aspect in aspects(turn.shape(luma.shape)):
            lattice = Lattice(frame, aspect, key)
            for sealed_bytes, step, coherence in lattice.decodings(turned):
                if opener.sealing_key is None:
                    if coherence > _BEYOND_CHANCE:
                        return Reading(b"", key, lattice, step, coherence)
                elif payload := opener.unsealed(key, sealed_bytes):
                    return Reading(payload, key, lattice, step, coherence)
    return None


def luma_of(data: bytes) -> np.ndarray:
    """Of the samples as they are stored, whatever their colour space."""
    if data.startswith(b"\xff\xd8") and (image := pillow.identify(data)).mode != "CMYK":
        return luma_of_image(pillow.load(image))
    return luma_of_image(view.as_stored(data, with_profile=False).image())


def luma_of_image(image: Image.Image) -> np.ndarray:
    return np.asarray(image.convert("L"))
