"""The `stegot` method: the networks hide the picture, and an ordinary envelope says how to read it.

Any edit breaks the envelope. A beacon then says the same, and the picture comes back marked as damaged.
"""

import logging
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from stegra.carriers.brightness import Brightness
from stegra.carriers.pixels import Pixels
from stegra.container.layouts import Plan
from stegra.container.locks import Lock, Locks
from stegra.container.payload import Kind, Secret, malformed
from stegra.crypto import keys
from stegra.errors import CapacityError, InputError, OutputError
from stegra.imaging import conversion, files
from stegra.imaging.cover import Cover, CoverOptions, converted, open_cover
from stegra.imaging.files import ImageFile
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.picture import Picture
from stegra.schemes import adaptive, beacon
from stegra.schemes.base import Message, Search
from stegra.schemes.pictures.base import VISIBLE_TO_DETECTORS, PictureScheme, measured
from stegra.schemes.pictures.secret import SecretPicture
from stegra.schemes.pictures.stegot import models
from stegra.schemes.pictures.stegot.header import Header, checksum_of, fitted, stacked, unstacked
from stegra.schemes.stego import PictureStego, Stego

if TYPE_CHECKING:
    from stegra.nets.stegot.model import StegOT

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stegot(PictureScheme):
    weights: Path = models.DEFAULT_WEIGHTS
    bypass: bool = False
    """Use the closed form alone, without the U-Nets."""
    kinds = (Kind.STEGOT, Kind.STEGOT_WITH_PROFILE, Kind.STEGOT_WITH_CHECKSUM)

    def configured(self, balance: float, lossless: bool, weights: Path | None) -> "Stegot":
        if balance or lossless:
            raise InputError("balance and lossless belong to the coded method")
        return Stegot(weights or models.DEFAULT_WEIGHTS)

    def variant(self, text: str) -> "Stegot":
        named = {"bypass": Stegot(bypass=True), "first": Stegot(models.FIRST_WEIGHTS)}
        return named.get(text) or Stegot(Path(text))

    def hide(self, cover: bytes, secret: SecretPicture, locks: Locks, options: CoverOptions) -> PictureStego:
        model, identity = models.load(self.weights)
        from stegra.nets.stegot import tiles

        opened = _colour_cover(cover, options)
        assert isinstance(opened.file, Bitmap)
        carrier = Pixels(opened.file, fold=False)
        before = carrier.planes
        usable = carrier.whole_patches()
        picture, header = fitted(secret.picture.in_8_bits(), len(usable), identity)
        lock = next(locks)
        marks = beacon.Beacon.of(header.fields(), lock, usable) if beacon.fits(usable, lock) else None
        log.info("running the hiding network")
        hidden = stacked(picture.image(), header)
        concealed = tiles.conceal(model, before, usable, hidden, _scrambling(lock.key), self.bypass, marks)
        data, pixels = _with_envelope(replace(opened.file, samples=carrier.samples(concealed.ravel())), header, lock)
        changes = int(np.count_nonzero(pixels != before))
        rate = 8 * 192 * math.prod(header.grid) / before.size
        del carrier, before, concealed, pixels, hidden  # reading back and measuring a large image need their memory

        log.info("reading the picture back")
        written = files.read(data, opened.file.format)
        fidelity = secret.fidelity(self.recover(Message(header.pack(), lock.key, written), model))
        notes = [*_notes(picture, header, model, written, lock), *opened.notes_once_written(), VISIBLE_TO_DETECTORS]
        stego = Stego(data, opened.file.format, "stegot", rate, "sample", changes, tuple(notes), VISIBLE_TO_DETECTORS)
        return measured(cover, stego, fidelity)

    def find(self, search: Search) -> Message | None:
        if search.in_envelope:
            message = super().find(search)
            return message and replace(message, is_damaged=_fails_checksum(message))
        found = beacon.find(search.file, search.credential)
        if found is None:
            return None
        fields, key = found
        return Message(Secret(Kind.STEGOT, fields).pack(compress=False), key, search.file, is_damaged=True)

    def reveal(self, message: Message, weights: Path | None) -> Picture:
        return self.recover(message, models.model_with(Header.unpack(message.payload).identity, weights))

    def recover(self, message: Message, model: "StegOT") -> Picture:
        from stegra.nets.stegot import tiles

        if not isinstance(message.file, Bitmap) or message.file.colour_channels != 3:
            raise malformed()
        header = Header.unpack(message.payload)
        carrier = Pixels(message.file, fold=False)
        usable = carrier.whole_patches()
        if math.prod(header.grid) > len(usable):
            raise malformed()
        key = _scrambling(message.key)
        pixels = tiles.recover(model, carrier.planes, usable, header.grid, key, self.bypass, message.is_damaged)
        return unstacked(pixels, header)


STEGOT = Stegot()


def _with_envelope(file: Bitmap, header: Header, lock: Lock) -> tuple[bytes, np.ndarray]:
    """The finished file, and its colours.

    The envelope's changes are noise to the revealer. A change of brightness harms the picture far less than a change to
    one channel, but a cover that is nearly all clipped has no room for those.
    """

    def embedded(carrier: Pixels, header: Header) -> tuple[bytes, np.ndarray]:
        plan = Plan(carrier.costs(np.ones(len(carrier.numbers), np.float32)))
        data, numbers = adaptive.embed_checked(carrier, [plan], header.pack(), repeat(lock))
        return data, carrier.colour(numbers)

    pixels = Pixels(file, fold=False)
    with suppress(CapacityError):
        return embedded(Brightness(file), replace(header, checksum=checksum_of(pixels.planes)))
    return embedded(pixels, header)


def _fails_checksum(message: Message) -> bool:
    checksum = Header.unpack(message.payload).checksum
    if not checksum or not isinstance(message.file, Bitmap):
        return False
    return checksum != checksum_of(Pixels(message.file, fold=False).planes)


def _notes(picture: Picture, header: Header, model: "StegOT", written: ImageFile, lock: Lock) -> list[str]:
    notes = []
    if (header.sent_width, header.sent_height) != picture.size:
        notes.append(
            f"the secret was shrunk to {header.sent_width:,} × {header.sent_height:,}, and comes back enlarged"
        )
    if not beacon.reads_back(written, lock):
        notes.append("after any edit, even a slight one, the picture will not be found")
    if model.has_shortcut:
        notes.append("the picture is scrambled with the key, but not encrypted")
    else:
        notes.append("the picture is neither scrambled nor encrypted: anyone who has these weights can see it")
    return notes


def _scrambling(key: bytes) -> bytes:
    return keys.subkey(key, "stegot")


def _colour_cover(data: bytes, options: CoverOptions) -> Cover:
    """The networks work on 8-bit RGB."""
    if options.format == "jpeg":
        raise OutputError("JPEG compression would destroy a picture that StegOT hides", "name the output .png")
    options = replace(options, format=options.format or "png")
    cover = open_cover(data, options, may_decompress=True)
    file = cover.file
    assert isinstance(file, Bitmap)
    is_plain = file.clear_colour is None and not file.is_premultiplied
    if file.colour_channels == 3 and file.samples.dtype == np.uint8 and is_plain:
        return cover
    picture, tags = conversion.opened(data)
    if picture.is_grey:
        tags = replace(tags, png_colour_space=())
    rgb = converted(picture.in_8_bits().in_rgb(), tags, files.kind_of(data), options)
    return rgb.noting("the cover was converted to 8-bit RGB")
