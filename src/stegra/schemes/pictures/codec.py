"""A picture as bytes: its size, then files for its colour and its alpha, and its colour profile."""

import io
import math
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from stegra import limits
from stegra.container.payload import malformed
from stegra.errors import ImageError
from stegra.imaging.formats import pillow
from stegra.imaging.metrics import psnr
from stegra.schemes.pictures.picture import resized, scaled, split

FINEST_ERROR = 0.42
"""What the lossy codec's finest quantiser leaves in RGB, on top of the error that it is asked for."""

_HEADER = struct.Struct(">HHII")  # width, height, and the lengths of the colour and the alpha
_THINNEST = 0.2  # bits a pixel; below this a picture is shrunk first
_PROBE_TILE, _PROBE_TILES = 64, 3
_SMALL = 1 << 20  # pixels, up to which WebP's slower lossless coder is tried too
_EXTRAS = 0.25  # of the budget, for the alpha, and again for the profile


@dataclass(frozen=True)
class Packed:
    data: bytes
    size: tuple[int, int]
    """What the colour was shrunk to."""


def exact(image: Image.Image) -> Packed:
    colour, alpha = split(image)
    return _joined(
        image, _lossless(colour), _lossless(alpha) if alpha else b"", image.info.get("icc_profile"), image.size
    )


def lossy(image: Image.Image, mse: float, budget: int) -> Packed:
    """At this squared error or, if that takes more than `budget` bytes, as well as fits."""
    colour, alpha = split(image)
    profile = image.info.get("icc_profile") or b""
    profile = profile if len(profile) <= _EXTRAS * budget else b""
    mask = _lossless(alpha) if alpha else b""
    if alpha and len(mask) > _EXTRAS * budget:
        mask = _within(alpha, int(_EXTRAS * budget))[0]
    left = budget - _HEADER.size - len(profile) - len(mask)
    data, size = _at_error(colour, mse) if mse else b"", colour.size
    if not 0 < len(data) <= left:
        data, size = _within(colour, left)
    return _joined(image, data, mask, profile, size)


def bits_at(image: Image.Image, mse: float) -> float:
    """About what the colour takes at this squared error, from tiles all over the picture."""
    side = _PROBE_TILE * _PROBE_TILES
    ys, xs = (
        np.arange(length)
        if length <= side
        else (
            np.linspace(0, length - _PROBE_TILE, 2 * _PROBE_TILES + 1).astype(int)[1::2, None] + np.arange(_PROBE_TILE)
        ).ravel()
        for length in image.size[::-1]
    )
    sample = split(Image.fromarray(np.asarray(image)[np.ix_(ys, xs)]))[0]
    return 8 * len(_at_error(sample, mse)) * math.prod(image.size) / math.prod(sample.size)


def unpack(data: bytes) -> Image.Image:
    if len(data) < _HEADER.size:
        raise malformed()
    width, height, colour_length, alpha_length = _HEADER.unpack_from(data)
    limits.check_dimensions(width, height)
    stream = io.BytesIO(data[_HEADER.size :])
    colour, alpha, profile = stream.read(colour_length), stream.read(alpha_length), stream.read()
    try:
        image = _opened(colour, (width, height))
        if alpha:
            image.putalpha(_opened(alpha, image.size).convert("L"))
    except (ImageError, ValueError):
        raise malformed() from None
    image.info = {"icc_profile": profile} if profile else {}
    return image


def _opened(file: bytes, size: tuple[int, int]) -> Image.Image:
    image = pillow.identify(file, ["JPEG2000", "PNG", "WEBP"])
    if image.width > size[0] or image.height > size[1]:
        raise malformed()
    return resized(pillow.plain(image).copy(), size)


def _joined(image: Image.Image, colour: bytes, alpha: bytes, profile: bytes | None, size: tuple[int, int]) -> Packed:
    return Packed(_HEADER.pack(*image.size, len(colour), len(alpha)) + colour + alpha + (profile or b""), size)


def _lossless(plain: Image.Image) -> bytes:
    """The smallest of three. JPEG 2000 suits photos, and the others drawings and masks."""
    files = [_jpeg_2000(plain), pillow.encode(plain, "png", icc_profile=None, exif=b"", compress_level=3)]
    if plain.mode == "RGB" and math.prod(plain.size) <= _SMALL and max(plain.size) < 1 << 14:
        files.append(pillow.encode(plain, "webp", icc_profile=None, exif=b"", xmp=b"", method=4, quality=50))
    return min(files, key=len)


def _at_error(plain: Image.Image, mse: float) -> bytes:
    return _jpeg_2000(plain, irreversible=True, quality_mode="dB", quality_layers=[psnr(max(mse - FINEST_ERROR, 0.01))])


def _within(plain: Image.Image, budget: int) -> tuple[bytes, tuple[int, int]]:
    small = resized(
        plain, scaled(plain.size, min(math.sqrt(8 * max(budget, 1) / _THINNEST / math.prod(plain.size)), 1))
    )
    ratio = math.prod(small.size) * len(small.getbands()) / max(budget - 32, 1)  # the coder may overshoot a little
    return _jpeg_2000(small, irreversible=True, quality_mode="rates", quality_layers=[max(ratio, 1.01)]), small.size


def _jpeg_2000(plain: Image.Image, **options: Any) -> bytes:
    return pillow.encode(plain, "jpeg2000", no_jp2=True, mct=int(plain.mode == "RGB"), comment=" ", **options)
