"""Put a lattice message into a cover, or take one out."""

import logging
from functools import partial
from random import Random

import numpy as np
from PIL import Image

from stegra.crypto.credentials import Credential
from stegra.errors import CapacityError, ImageError
from stegra.imaging.cover import Cover
from stegra.schemes.robust import canvas, channel
from stegra.schemes.robust.lattice import reading, sealing, signature
from stegra.schemes.robust.lattice.masking import Masking
from stegra.schemes.robust.lattice.sealing import Seal
from stegra.schemes.robust.lattice.spectrum import analyse, synthesise
from stegra.schemes.robust.lattice.symbols import FRAMES, STEPS, Frame, Lattice, aspects
from stegra.schemes.robust.planes import luma_of, luma_of_image
from stegra.schemes.stego import RobustStego
from stegra.support.words import in_units

log = logging.getLogger(__name__)

_PASSES = 4
_MARGIN = 0.17  # the coherence that a simulated send must leave; decoding starts to fail near 0.13
_SURVIVES = "recompression, resizing, quarter turns and mirroring, but no crop, border, screenshot or filter"
_DETECTION = (
    "anyone can tell that a robust message is likely to be there, without the passphrase, though not what it says"
)


class _Writer:
    """Moves one cover's symbols to where they are wanted."""

    def __init__(self, cover: Cover) -> None:
        self.canvas = canvas.of(cover)
        self.luma = self.canvas.luma()
        self.spectrum = analyse(self.luma)
        self.anchored = signature.anchored(self.spectrum)
        self.turn = signature.Turn.of(self.anchored)

    def symbols(self, lattice: Lattice, spectrum: np.ndarray) -> np.ndarray:
        return lattice.project(self.turn(spectrum))

    def moved(self, masking: Masking, aim: np.ndarray, tolerance: float) -> tuple[np.ndarray, Image.Image]:
        """The carrier's new numbers, and what they show. Clipping and rounding take some of each pass back."""
        change = np.zeros_like(self.spectrum)
        now = self.spectrum
        for _ in range(_PASSES):
            change += self.turn.back(masking.least_visible(aim - self.symbols(masking.lattice, now)))
            change += signature.shortfall(self.anchored, now)
            numbers = self.canvas.changed(partial(synthesise, change, self.luma.shape), canvas.at_random)
            image = self.canvas.shown(numbers)
            now = analyse(luma_of_image(image))
            is_near = np.std(aim - self.symbols(masking.lattice, now)) < tolerance
            if is_near and not signature.shortfall(self.anchored, now).any():
                break
        return numbers, image


def largest_payload(size: tuple[int, int], recipients: int) -> int:
    frames = _frames(size)
    return frames[-1].bytes - sealing.overhead(recipients) if frames else 0


def hide(cover: Cover, payload: bytes, frame: Frame, credential: Credential, random: Random) -> RobustStego:
    """At the least strength at which the message comes through a simulated send with some margin."""
    writer = _Writer(cover)
    carrier = writer.canvas.carrier
    salt = signature.salt(writer.turn(writer.anchored))
    seal = Seal.new(credential, salt, random)
    lattice = Lattice(frame, aspects(writer.turn.shape(writer.luma.shape))[0], seal.lattice_key)
    word = lattice.encode(seal.sealed(payload, frame.bytes))
    masking = Masking(writer.luma, writer.canvas.wet, writer.turn, lattice)

    def comes_through(luma: np.ndarray, margin: float) -> bool:
        found = reading.read(luma, seal.opener(), least_coherence=margin)
        return found is not None and found.payload == payload

    is_small = writer.luma.size < 1e6  # the weakest two steps never survive there
    for step in STEPS[2:] if is_small else STEPS:
        log.info("embedding at strength %g", step)
        aim = lattice.aim(writer.symbols(lattice, writer.spectrum), word, step)
        numbers, image = writer.moved(masking, aim, step / 16)
        log.info("reading the message back through a simulated send")
        if not all(comes_through(luma_of_image(sent), _MARGIN) for sent in channel.simulated(image)):
            continue
        data = carrier.write(numbers)
        if comes_through(luma_of(data), 0):
            return writer.canvas.stego(data, numbers, frame.bytes, "lattice", _SURVIVES, _DETECTION)
    raise CapacityError(
        "no message would survive being sent in this image", "choose a larger photo, with less pure white or black"
    )


def erased(cover: Cover, credential: Credential) -> bytes:
    """The cover's file without its message. Each symbol gets a random phase, so no bit of it is left."""
    old = reading.find(luma_of(cover.file.data), credential)
    if old is None:
        return cover.file.data
    writer = _Writer(cover)
    carrier = writer.canvas.carrier
    symbols = writer.symbols(old.lattice, writer.spectrum)
    aim = symbols + old.step * np.random.default_rng().uniform(-0.5, 0.5, len(symbols))
    numbers, _ = writer.moved(Masking(writer.luma, writer.canvas.wet, writer.turn, old.lattice), aim, old.step / 16)
    data = carrier.write(numbers)
    if reading.find(luma_of(data), credential):
        raise ImageError("the cover's robust message could not be erased", "start from the original photo")
    return data


def _frames(size: tuple[int, int]) -> list[Frame]:
    return [frame for frame in FRAMES if size[0] * size[1] >= frame.least_pixels and max(size) <= 5 * min(size)]


def frame_for(size: tuple[int, int], payload: int, recipients: int) -> Frame:
    frames = _frames(size)
    overhead = sealing.overhead(recipients)
    if not frames:
        raise CapacityError(
            "the image is too small or too narrow for a robust message", "use a photo of at least 360 × 360 pixels"
        )
    if payload > (most := frames[-1].bytes - overhead):
        remedies = "shorten it, use a photo of 2 MP or more" if payload <= FRAMES[-1].bytes - overhead else "shorten it"
        raise CapacityError(
            f"the secret needs {in_units(payload)} once packed, but this cover's robust message holds {in_units(most)}",
            f"{remedies}, or go without --robust and send the result as a file",
        )
    return min((f for f in frames if payload <= f.bytes - overhead), key=lambda f: (f.bytes, -f.spread))
