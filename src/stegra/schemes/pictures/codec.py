"""A picture as bytes: its size, then files for its colour and its alpha, and its colour profile."""

import io
import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from stegra import limits
from stegra.container.payload import malformed
from stegra.errors import ImageError
from stegra.imaging import colour_spaces, comparison, view
from stegra.imaging.formats import pillow, png
from stegra.imaging.metrics import psnr
from stegra.imaging.picture import Picture
from stegra.imaging.sizes import scaled
from stegra.schemes.pictures.secret import resized, split
from stegra.support.threads import parallel_map

FINEST_ERROR = 0.42
"""What the lossy codec's finest quantiser leaves in RGB, on top of the error that it is asked for."""

_HEADER = struct.Struct(">HHII")  # width, height, and the lengths of the colour and the alpha
_THINNEST = 0.2  # bits a pixel; below this a picture is shrunk first
_PROBE_TILE, _PROBE_TILES = 64, 3
_SMALL = 1 << 20  # pixels, up to which WebP's slower lossless coder is tried too
_PROFILE_SHARE = 0.25  # of the budget, at most
_ALPHA_SHARES = (0.1, 0.3, 0.6)
_ALPHA_LEVELS = (16, 4, 2)
_LEAST_COLOUR = 200  # bytes
_OVERSHOOT = 32  # bytes by which JPEG 2000's coder may miss its aim


@dataclass(frozen=True)
class Packed:
    data: bytes
    size: tuple[int, int]
    """What the colour was shrunk to."""


def exact(picture: Picture) -> Packed:
    colour, alpha = split(picture.image())
    return _joined(picture, _lossless(colour), _lossless(alpha, is_mask=True) if alpha else b"", picture.size)


def lossy(picture: Picture, mse: float | None, budget: int) -> Packed:
    """At this squared error or, without one or if that takes more than `budget` bytes, as well as fits."""
    if len(picture.profile) > _PROFILE_SHARE * budget:
        picture = picture.in_srgb()
    colour, alpha = split(picture.image())
    budget -= _HEADER.size + len(picture.profile)
    wanted = _at_error(colour, mse) if mse else None

    def beside(mask: bytes) -> Packed:
        if wanted and len(wanted) + len(mask) <= budget:
            return _joined(picture, wanted, mask, picture.size)
        data, size = _within(colour, budget - len(mask))
        return _joined(picture, data, mask, size)

    mask = _lossless(alpha, is_mask=True) if alpha else b""
    if alpha is None or len(mask) <= _ALPHA_SHARES[0] * budget or (wanted and len(wanted) + len(mask) <= budget):
        return beside(mask)
    # A signature lies all in its alpha, and a cut-out photo in its colour. So the split is found by trying.
    masks = [one for one in [mask, *_coarser_masks(alpha, budget)] if len(one) <= budget - _LEAST_COLOUR]
    candidates = parallel_map(beside, masks or [_within(alpha, budget // 2)[0]])
    return min(candidates, key=lambda packed: comparison.errors(picture, unpack(packed.data)).mse)


def bits_at(picture: Picture, mse: float) -> float:
    """About what the colour takes at this squared error, from tiles all over the picture."""
    rows, columns = (_probed(length) for length in picture.samples.shape[:2])
    sample = Picture(picture.colour[np.ix_(rows, columns)]).image()
    return 8 * len(_at_error(sample, mse)) * math.prod(picture.size) / math.prod(sample.size)


def unpack(data: bytes) -> Picture:
    if data.startswith(png.SIGNATURE):  # stegra 1.0.0 stored this when it was given a revealed picture to hide
        return view.shown(data)
    if len(data) < _HEADER.size:
        raise malformed()
    width, height, colour_length, alpha_length = _HEADER.unpack_from(data)
    limits.check_dimensions(width, height)
    stream = io.BytesIO(data[_HEADER.size :])
    colour, alpha, profile = stream.read(colour_length), stream.read(alpha_length), stream.read()
    try:
        image = _opened(colour, (width, height))
        mode = image.mode.removesuffix("A")
        if alpha:
            image.putalpha(_opened(alpha, image.size).convert("L"))
    except (ImageError, ValueError):
        raise malformed() from None
    return Picture(np.atleast_3d(np.asarray(image)), colour_spaces.fitting(profile, mode))


def _probed(length: int) -> np.ndarray:
    if length <= _PROBE_TILE * _PROBE_TILES:
        return np.arange(length)
    starts = np.linspace(0, length - _PROBE_TILE, 2 * _PROBE_TILES + 1).astype(int)[1::2]
    return (starts[:, None] + np.arange(_PROBE_TILE)).ravel()


def _coarser_masks(alpha: Image.Image, budget: int) -> Iterator[bytes]:
    """Fewer levels suit the sharp edges of text, and JPEG 2000 suits soft ones."""
    for levels in _ALPHA_LEVELS:
        step = 255 // (levels - 1)
        yield _lossless(alpha.point([round(value / step) * step for value in range(256)]), is_mask=True)
    for size in (*(int(share * budget) for share in _ALPHA_SHARES), budget - _LEAST_COLOUR - _OVERSHOOT):
        yield _within(alpha, size)[0]


def _opened(file: bytes, size: tuple[int, int]) -> Image.Image:
    image = pillow.identify(file, ["JPEG2000", "PNG", "WEBP"])
    if image.width > size[0] or image.height > size[1] or image.mode not in ("L", "RGB"):
        raise malformed()
    return resized(pillow.load(image), size)


def _joined(picture: Picture, colour: bytes, alpha: bytes, size: tuple[int, int]) -> Packed:
    return Packed(_HEADER.pack(*picture.size, len(colour), len(alpha)) + colour + alpha + picture.profile, size)


def _lossless(plain: Image.Image, is_mask: bool = False) -> bytes:
    """The smallest of three. JPEG 2000 suits photos, and the others drawings and masks."""
    files = [_jpeg_2000(plain), pillow.encode(plain, "png", icc_profile=None, compress_level=6 if is_mask else 3)]
    if (is_mask or plain.mode == "RGB") and math.prod(plain.size) <= _SMALL and max(plain.size) < 1 << 14:
        files.append(pillow.encode(plain, "webp", lossless=True, icc_profile=None, method=4, quality=50))
    return min(files, key=len)


def _at_error(plain: Image.Image, mse: float) -> bytes:
    return _jpeg_2000(plain, irreversible=True, quality_mode="dB", quality_layers=[psnr(max(mse - FINEST_ERROR, 0.01))])


def _within(plain: Image.Image, budget: int) -> tuple[bytes, tuple[int, int]]:
    """With the size that the picture was shrunk to."""
    if plain.getcolors(256) and len(whole := _lossless(plain)) <= budget:  # a flat colour or a drawing
        return whole, plain.size
    factor = min(math.sqrt(8 * max(budget, 1) / _THINNEST / math.prod(plain.size)), 1)
    small = resized(plain, scaled(plain.size, factor))
    ratio = math.prod(small.size) * len(small.getbands()) / max(budget - _OVERSHOOT, 1)
    return _jpeg_2000(small, irreversible=True, quality_mode="rates", quality_layers=[max(ratio, 1.01)]), small.size


def _jpeg_2000(plain: Image.Image, **options: Any) -> bytes:
    return pillow.encode(plain, "jpeg2000", no_jp2=True, mct=int(plain.mode == "RGB"), comment=" ", **options)
