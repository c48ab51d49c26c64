"""Find a lattice message in a picture."""

from dataclasses import dataclass

import numpy as np

from stegra.crypto.credentials import Credential
from stegra.schemes.robust.lattice import sealing, signature
from stegra.schemes.robust.lattice.sealing import Opener
from stegra.schemes.robust.lattice.spectrum import analyse
from stegra.schemes.robust.lattice.symbols import FRAMES, Lattice, aspects

_SMALLEST_SIDE = 64
_BEYOND_CHANCE = 0.11  # coherence: seven standard deviations of what another key gives in the smallest frame


@dataclass(frozen=True)
class Reading:
    payload: bytes
    """Empty if it was found with a public key alone, which shows the lattice but cannot unseal it."""
    key: bytes
    lattice: Lattice
    step: float


def find(luma: np.ndarray, credential: Credential, screened: bool = False) -> Reading | None:
    """`screened` first makes a test that needs no key, and so spares most photos the key stretching."""
    if min(luma.shape) < _SMALLEST_SIDE or (
        screened and not signature.may_be_anchored(analyse(luma, signature.COUNTS))
    ):
        return None
    spectrum = analyse(luma)
    return next(filter(None, (read(luma, opener, spectrum) for opener in sealing.openers(credential))), None)


def read(
    luma: np.ndarray, opener: Opener, spectrum: np.ndarray | None = None, least_coherence: float = 0
) -> Reading | None:
    spectrum = analyse(luma) if spectrum is None else spectrum
    turn = signature.Turn.of(spectrum)
    turned = turn(spectrum)
    key = opener.lattice_key(signature.salt(turned))
    for frame in FRAMES:
        for aspect in aspects(turn.shape(luma.shape)):
            lattice = Lattice(frame, aspect, key)
            for sealed_bytes, step, coherence in lattice.decodings(turned, least_coherence):
                if opener.sealing_key is None:
                    if coherence > _BEYOND_CHANCE:
                        return Reading(b"", key, lattice, step)
                elif payload := opener.unsealed(key, sealed_bytes):
                    return Reading(payload, key, lattice, step)
    return None
