"""The `stegot` method: the networks hide the picture, and an ordinary envelope says how to read it."""

import logging
import math
import struct
from dataclasses import astuple, dataclass, replace
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from stegra import limits
from stegra.carriers.pixels import Pixels
from stegra.container.layouts import Plan
from stegra.container.locks import Locks
from stegra.container.payload import Kind, Secret, malformed
from stegra.crypto import keys
from stegra.errors import CapacityError, InputError, OutputError
from stegra.imaging import colour_spaces, conversion, dct, files
from stegra.imaging.cover import Cover, CoverOptions, converted, open_cover
from stegra.imaging.files import ImageFile
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.picture import Picture
from stegra.schemes import adaptive
from stegra.schemes.base import Message
from stegra.schemes.pictures.base import VISIBLE_TO_DETECTORS, PictureScheme, measured
from stegra.schemes.pictures.secret import SecretPicture, resized, scaled, split
from stegra.schemes.stego import PictureStego, Stego
from stegra.support import extras
from stegra.support.checkpoints import SHIPPED, Checkpoint

if TYPE_CHECKING:
    from stegra.nets.stegot.model import StegOT

log = logging.getLogger(__name__)

DEFAULT_WEIGHTS = SHIPPED / "stegot.safetensors"

_HEADER = struct.Struct(">HHHHB8s")
_MODES = ("L", "LA", "RGB", "RGBA")
_FEWEST_PATCHES = 16
_SAMPLES_PER_HEADER_BYTE = 64  # the header's changes are noise to the revealer, so a long profile needs a large cover


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    sent_width: int
    sent_height: int
    channels: int
    identity: bytes
    profile: bytes = b""

    @property
    def layers(self) -> int:
        """The alpha travels as a second picture, below the colour."""
        return 2 if self.channels % 2 == 0 else 1

    @property
    def grid(self) -> tuple[int, int]:
        """In patches."""
        return -(-self.sent_height // 8) * self.layers, -(-self.sent_width // 8)

    def pack(self) -> bytes:
        *fields, profile = astuple(self)
        kind = Kind.STEGOT_WITH_PROFILE if profile else Kind.STEGOT
        return Secret(kind, _HEADER.pack(*fields) + profile).pack(compress=bool(profile))

    @classmethod
    def unpack(cls, payload: bytes) -> "Header":
        content = Secret.unpack(payload).content
        if len(content) < _HEADER.size:
            raise malformed()
        header = cls(*_HEADER.unpack_from(content))
        if 0 in astuple(header) or header.channels > 4:
            raise malformed()
        limits.check_dimensions(header.width, header.height)
        mode = _MODES[header.channels - 1].removesuffix("A")
        return replace(header, profile=colour_spaces.fitting(content[_HEADER.size :], mode))


@dataclass(frozen=True)
class Stegot(PictureScheme):
    weights: Path = DEFAULT_WEIGHTS
    bypass: bool = False
    """Use the closed form alone, without the U-Nets."""
    kinds = (Kind.STEGOT, Kind.STEGOT_WITH_PROFILE)

    def configured(self, balance: float, lossless: bool, weights: Path | None) -> "Stegot":
        if balance or lossless:
            raise InputError("balance and lossless belong to the coded method")
        return Stegot(weights or DEFAULT_WEIGHTS)

    def variant(self, text: str) -> "Stegot":
        return Stegot(bypass=True) if text == "bypass" else Stegot(Path(text))

    def hide(self, cover: bytes, secret: SecretPicture, locks: Locks, options: CoverOptions) -> PictureStego:
        model, identity = load(self.weights)
        from stegra.nets.stegot import tiles

        opened = _colour_cover(cover, options)
        assert isinstance(opened.file, Bitmap)
        carrier = Pixels(opened.file, fold=False)
        before = carrier.planes
        picture, header = _fitted(secret.picture.in_8_bits(), len(usable(carrier)), identity)
        lock = next(locks)
        log.info("running the hiding network")
        stacked = _stacked(picture.image(), header)
        carrier.replace(tiles.conceal(model, before, usable(carrier), stacked, _scrambling(lock.key), self.bypass))
        plan = Plan(carrier.costs(np.ones(len(carrier.numbers), np.float32)))
        data, numbers = adaptive.embed_checked(carrier, [plan], header.pack(), repeat(lock))
        changes = int(np.count_nonzero(numbers != before.ravel()))
        log.info("reading the picture back")
        fidelity = secret.fidelity(self.recover(files.read(data, opened.file.format), header, lock.key, model))
        notes = [
            *opened.notes_once_written(),
            "the picture is scrambled with the key, but not encrypted",
            VISIBLE_TO_DETECTORS,
        ]
        if (header.sent_width, header.sent_height) != picture.size:
            notes.insert(
                0, f"the secret was shrunk to {header.sent_width:,} × {header.sent_height:,}, and comes back enlarged"
            )
        rate = 8 * 192 * math.prod(header.grid) / before.size
        stego = Stego(data, opened.file.format, "stegot", rate, "sample", changes, tuple(notes), VISIBLE_TO_DETECTORS)
        del carrier, before, numbers, stacked  # measuring a large image needs their memory
        return measured(cover, stego, fidelity)

    def reveal(self, message: Message, weights: Path | None) -> Picture:
        header = Header.unpack(message.payload)
        return self.recover(message.file, header, message.key, model_with(header.identity, weights))

    def recover(self, file: ImageFile | None, header: Header, key: bytes, model: "StegOT") -> Picture:
        from stegra.nets.stegot import tiles

        if not isinstance(file, Bitmap) or file.colour_channels != 3:
            raise malformed()
        carrier = Pixels(file, fold=False)
        if math.prod(header.grid) > len(usable(carrier)):
            raise malformed()
        stacked = tiles.recover(model, carrier.planes, usable(carrier), header.grid, _scrambling(key), self.bypass)
        colour, *alpha = [
            resized(Image.fromarray(layer[: header.sent_height, : header.sent_width]), (header.width, header.height))
            for layer in np.split(stacked, header.layers)
        ]
        image = colour.convert(_MODES[header.channels - 1].removesuffix("A"))
        if alpha:  # what was clear or opaque is so again
            image.putalpha(alpha[0].convert("L").point([0] * 4 + list(range(4, 252)) + [255] * 4))
        return Picture(np.atleast_3d(np.asarray(image)), header.profile)


STEGOT = Stegot()


def load(weights: Path) -> tuple["StegOT", bytes]:
    """A model and its identity."""
    extras.require("neural", "StegOT")
    try:
        changed = weights.stat().st_mtime_ns
    except OSError as error:
        raise InputError(f"cannot read {weights}: {error.strerror}") from None
    return _load(weights.resolve(), changed)


@lru_cache(maxsize=4)
def _load(path: Path, changed: int) -> tuple["StegOT", bytes]:
    from stegra.nets.stegot.model import StegOT

    checkpoint = Checkpoint.load(path, "stegot")
    return StegOT.of(checkpoint), checkpoint.identity()


def model_with(identity: bytes, weights: Path | None) -> "StegOT":
    """Among the user's model and all the shipped ones."""
    shipped = sorted(SHIPPED.glob("stegot*.safetensors"))
    for path in [weights, *shipped] if weights else shipped:
        model, found = load(path)
        if found == identity:
            return model
    raise InputError(
        f"the picture was hidden with other StegOT weights ({identity.hex()}) than any at hand",
        "ask the sender for the weights file, and name it with --weights",
    )


def usable(carrier: Pixels) -> np.ndarray:
    """The whole patches that have no fully transparent pixel."""
    if carrier.clear is None:
        return np.arange(math.prod(dct.to_blocks(carrier.planes).shape[:2]))
    return np.flatnonzero(~dct.to_blocks(carrier.clear).any(axis=(2, 3)))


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


def _fitted(picture: Picture, patches: int, identity: bytes) -> tuple[Picture, Header]:
    """At the largest size, up to the picture's own, that fits in so many of the cover's patches."""
    if patches < _FEWEST_PATCHES:
        raise CapacityError("the cover is too small, or too transparent, to hold a picture", "choose a larger photo")
    header = Header(*picture.size, *picture.size, picture.samples.shape[2], identity, picture.profile)
    if _SAMPLES_PER_HEADER_BYTE * len(header.pack()) > 192 * patches:
        picture = picture.in_srgb()
        header = replace(header, profile=b"")
    factor = min(math.sqrt(64 * patches / math.prod(picture.size) / header.layers), 1)
    while True:
        width, height = scaled(picture.size, factor)
        header = replace(header, sent_width=width, sent_height=height)
        if math.prod(header.grid) <= patches:
            return picture, header
        factor *= 0.998


def _stacked(image: Image.Image, header: Header) -> np.ndarray:
    size = (header.sent_width, header.sent_height)
    padding = ((0, -header.sent_height % 8), (0, -header.sent_width % 8), (0, 0))
    layers = [np.asarray(resized(layer, size).convert("RGB")) for layer in split(image) if layer]
    return np.vstack([np.pad(layer, padding, "edge") for layer in layers])
