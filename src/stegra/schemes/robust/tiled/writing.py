"""Put a tiled mark into a cover."""

import logging
from functools import partial
from random import Random

import numpy as np

from stegra.crypto.credentials import Credential
from stegra.imaging.cover import Cover
from stegra.imaging.metadata import exif
from stegra.schemes.robust import canvas, channel, planes
from stegra.schemes.robust.tiled import demodulation, finding, frame, tile
from stegra.schemes.robust.tiled.shaping import Shaping
from stegra.schemes.stego import RobustStego

log = logging.getLogger(__name__)

_SURVIVES = "recompression, resizing, turning, mirroring, mild filters, a sticker, a screenshot and "
_DETECTION = "anyone can tell that a robust message is there, without the passphrase, though not what it says"


def hide(cover: Cover, payload: bytes, size: int, credential: Credential, random: Random) -> RobustStego | None:
    """In a frame of `size` bytes. None if no mark that is faint enough would come through a simulated send."""
    surface = canvas.of_fine_steps(cover)
    luma = surface.luma()
    sealed = frame.sealed(payload, size, credential, random)
    log.info("trying the mark on simulated sends")
    symbols = tile.symbols_of(frame.encoded(sealed))
    is_sideways = exif.orientation(surface.cover.file.data) > 4
    trial = Shaping(luma, surface.wet, is_sideways, symbols, frame.least_snr(size)).best()
    if trial is None:
        return None
    log.info("embedding at strength %.2g", trial.setting.strength)
    numbers = surface.changed(partial(planes.enlarged_rows, trial.change, planes.size_of(luma)), canvas.to_nearest)
    data = surface.carrier.write(numbers)
    log.info("reading the message back")
    marked = planes.luma_of(data)
    if not all(_holds(picture, sealed) for picture in (marked, channel.sent_twice(marked))):
        return None
    height, width = marked.shape
    half = channel.sent(marked[: round(0.707 * height), : round(0.707 * width)])  # are there enough tiles to find?
    crop = "a crop to half" if trial.half >= 0 and _holds(half, sealed) else "a light crop, but not one to half"
    return surface.stego(data, numbers, size, "tiled", _SURVIVES + crop, _DETECTION)


def _holds(luma: np.ndarray, sealed: bytes) -> bool:
    return any(demodulation.frame_of(mark) == sealed for mark in finding.marks(luma))
