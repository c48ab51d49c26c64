"""The `stegot` method: the networks hide the picture, and an ordinary envelope says how to read it."""

import logging
import math
import os
import struct
from dataclasses import astuple, dataclass
from functools import lru_cache
from itertools import repeat
from pathlib import Path

import numpy as np
from PIL import Image

from stegra import limits
from stegra.carriers.pixels import Pixels
from stegra.container.envelope import Lock
from stegra.container.layouts import Plan
from stegra.container.payload import Kind, Secret, malformed
from stegra.crypto import keys
from stegra.errors import CapacityError, InputError, OutputError
from stegra.imaging import dct, metrics
from stegra.imaging.cover import Cover, open_cover, read
from stegra.imaging.formats import pillow
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.source import ImageSource
from stegra.nets.stegot import tiles
from stegra.nets.stegot.model import StegOT
from stegra.schemes import adaptive
from stegra.schemes.pictures.picture import Picture, resized, scaled, split
from stegra.schemes.stego import VISIBLE_TO_DETECTORS, PictureStego
from stegra.support.checkpoints import SHIPPED, Checkpoint

log = logging.getLogger(__name__)

_HEADER = struct.Struct(">HHHHB8s")
_MODES = ("L", "LA", "RGB", "RGBA")
_FEWEST_PATCHES = 16

Weights = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    sent_width: int
    sent_height: int
    channels: int
    identity: bytes

    @property
    def grid(self) -> tuple[int, int]:
        """In patches. The alpha travels as a second picture, below the colour."""
        return -(-self.sent_height // 8) * (2 - self.channels % 2), -(-self.sent_width // 8)


def load(weights: Weights) -> tuple[StegOT, bytes]:
    """A model and its identity."""
    path = Path(weights or SHIPPED / "stegot.safetensors")
    return _load(path.resolve(), path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=4)
def _load(path: Path, changed: int) -> tuple[StegOT, bytes]:
    checkpoint = Checkpoint.load(path, "stegot")
    return StegOT.of(checkpoint), checkpoint.identity()


def hide(
    source: ImageSource,
    picture: Picture,
    lock: Lock,
    weights: Weights,
    format: str | None,
    strip: bool,
    bypass: bool = False,
) -> PictureStego:
    (model, identity), cover = load(weights), _colour_cover(source, format, strip)
    assert isinstance(cover.file, Bitmap)
    carrier = Pixels(cover.file, fold=False)
    header, before = _fitted(picture.image, len(usable(carrier)), identity), carrier.planes
    log.info("running the hiding network")
    carrier.replace(
        tiles.conceal(model, before, usable(carrier), _stacked(picture.image, header), scrambling(lock.key), bypass)
    )
    data, changes, stego_psnr = _sealed(carrier, before, header, lock)
    log.info("reading the picture back")
    quality = picture.psnr(recover(read(data, cover.file.format), header, lock.key, model, bypass))
    notes = [*cover.notes, "the picture is scrambled with the key, but not encrypted", VISIBLE_TO_DETECTORS]
    if (header.sent_width, header.sent_height) != picture.image.size:
        notes.insert(
            0,
            f"the secret was shrunk to {header.sent_width:,} × {header.sent_height:,}, and comes back enlarged",
        )
    rate = 8 * 192 * math.prod(header.grid) / before.size
    return PictureStego(
        data,
        cover.file.format,
        "stegot",
        rate,
        "sample",
        changes,
        tuple(notes),
        stego_psnr=stego_psnr,
        secret_psnr=quality,
    )


def _sealed(carrier: Pixels, before: np.ndarray, header: Header, lock: Lock) -> tuple[bytes, int, float]:
    """The file with the header in it, and its changes and PSNR against the cover."""
    plan = Plan(carrier.costs(np.ones(len(carrier.numbers), np.float32)))
    payload = Secret(Kind.STEGOT, _HEADER.pack(*astuple(header))).pack(compress=False)
    data, numbers = adaptive.embed_checked(carrier, carrier.bitmap.format, [plan], payload, repeat(lock))
    after = numbers.reshape(before.shape)
    return data, int(np.count_nonzero(after != before)), metrics.errors(before, after).psnr


def reveal(file: object, content: bytes, key: bytes, weights: Weights) -> Image.Image:
    header, (model, identity) = header_of(content), load(weights)
    if identity != header.identity:
        raise InputError(
            f"the picture was hidden with other StegOT weights ({header.identity.hex()}) than these ({identity.hex()})",
            "ask the sender for the weights file, and name it with --weights",
        )
    return recover(file, header, key, model)


def header_of(content: bytes) -> Header:
    if len(content) != _HEADER.size or 0 in astuple(header := Header(*_HEADER.unpack(content))) or header.channels > 4:
        raise malformed()
    limits.check_dimensions(header.width, header.height)
    return header


def recover(file: object, header: Header, key: bytes, model: StegOT, bypass: bool = False) -> Image.Image:
    if not isinstance(file, Bitmap) or file.colour.shape[2] != 3:
        raise malformed()
    carrier = Pixels(file, fold=False)
    if math.prod(header.grid) > len(usable(carrier)):
        raise malformed()
    stacked = tiles.recover(model, carrier.planes, usable(carrier), header.grid, scrambling(key), bypass)
    parts = [
        resized(Image.fromarray(part[: header.sent_height, : header.sent_width]), (header.width, header.height))
        for part in np.split(stacked, 2 - header.channels % 2)
    ]
    image = parts[0].convert(_MODES[header.channels - 1].removesuffix("A"))
    if len(parts) > 1:  # what was clear or opaque is so again
        image.putalpha(parts[1].convert("L").point(lambda value: 0 if value < 4 else 255 if value > 251 else value))
    return image


def scrambling(key: bytes) -> bytes:
    return keys.subkey(key, "stegot")


def usable(carrier: Pixels) -> np.ndarray:
    """The whole patches that have no fully transparent pixel."""
    shown = np.broadcast_to(True, carrier.planes.shape[:2]) if carrier.clear is None else ~carrier.clear
    blocks = dct.to_blocks(shown)
    return np.arange(math.prod(blocks.shape[:2])) if carrier.clear is None else np.flatnonzero(blocks.all(axis=(2, 3)))


def _colour_cover(source: ImageSource, format: str | None, strip: bool) -> Cover:
    if format == "jpeg":
        raise OutputError("JPEG compression would destroy a picture that StegOT hides", "name the output .png")
    cover = open_cover(source, format or "png", strip, may_decompress=True)
    file = cover.file
    assert isinstance(file, Bitmap)
    if file.colour.shape[2] == 3 and file.samples.dtype == np.uint8 and file.clear_colour is None:
        return cover
    image = pillow.plain(pillow.upright(pillow.identify(file.data)))
    if image.mode.startswith("L"):
        image = image.convert(image.mode.replace("L", "RGB"))
        image.info.pop("icc_profile", None)
    return Cover(
        read(pillow.encode(image, file.format), file.format), (*cover.notes, "the cover was converted to 8-bit RGB")
    )


def _fitted(image: Image.Image, room: int, identity: bytes) -> Header:
    """The largest size, up to the picture's own, whose patches the cover has room for."""
    if room < _FEWEST_PATCHES:
        raise CapacityError("the cover is too small, or too transparent, to hold a picture", "choose a larger photo")
    channels = len(image.mode)
    factor = min(math.sqrt(64 * room / math.prod(image.size) / (2 - channels % 2)), 1)
    while math.prod((header := Header(*image.size, *scaled(image.size, factor), channels, identity)).grid) > room:
        factor *= 0.998
    return header


def _stacked(image: Image.Image, header: Header) -> np.ndarray:
    size, padding = (
        (header.sent_width, header.sent_height),
        ((0, -header.sent_height % 8), (0, -header.sent_width % 8), (0, 0)),
    )
    return np.vstack(
        [np.pad(np.asarray(resized(part, size).convert("RGB")), padding, "edge") for part in split(image) if part]
    )
