"""The `coded` method: compress the secret, and embed its bits."""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from stegra import envelope, message, methods
from stegra.analysis import metrics
from stegra.carriers.pixels import Pixels
from stegra.envelope import MODULI, Lock
from stegra.errors import CapacityError, OutputError, in_units
from stegra.formats.bitmap import Bitmap
from stegra.formats.cover import Cover, kind_of, open_cover
from stegra.formats.source import ImageSource, file_bytes
from stegra.formats.view import visible
from stegra.layouts import Plan
from stegra.pictures import codec
from stegra.pictures.picture import Picture
from stegra.pictures.sharing import shared_error
from stegra.room import Room
from stegra.secret import Kind, Secret, gather
from stegra.stego import VISIBLE_TO_DETECTORS, PictureStego

log = logging.getLogger(__name__)

WIDEST_BALANCE = 12
_DENSEST = 2.4  # bits a sample, which cost about 46 dB; a larger secret is compressed harder instead
_DENSEST_EXACT = 6.0
_SMALLEST_BUDGET = 400  # bytes


def hide(
    cover: ImageSource,
    picture: Picture,
    locks: Iterator[Lock],
    balance: float,
    lossless: bool,
    format: str | None,
    strip: bool,
) -> PictureStego:
    data, own = file_bytes(cover), gather({picture.name: picture.file})
    opened = open_cover(data, format, strip, may_decompress=True)
    decompressed = kind_of(data).lossy and isinstance(opened.file, Bitmap)
    # A file too large for the samples themselves is not worth weighing the cover for.
    worth_trying = len(picture.file) < 2 * len(data) + (
        opened.file.samples.size if isinstance(opened.file, Bitmap) else 0
    )
    if worth_trying and not decompressed:
        with suppress(CapacityError):
            return _as_message(opened, own.pack(), locks, math.inf, ("the secret's own file was hidden, unchanged",))
    if isinstance(opened.file, Bitmap):
        return _densely(opened, picture, own, locks, balance, lossless)
    if format is None:
        return _densely(open_cover(data, "png", strip, may_decompress=True), picture, own, locks, balance, lossless)
    if lossless:
        raise OutputError("a JPEG cannot hold this secret's exact pixels", "name the output .png")
    budget = _checked(Room.of(methods.choose(opened, None).carrier, None).payload - 1)
    payload, quality, notes = _recompressed(picture, codec.lossy(picture.image, 0, budget))
    return _as_message(opened, payload, locks, quality, (*notes, "a .png output would hold much more of it"))


def _as_message(
    cover: Cover, payload: bytes, locks: Iterator[Lock], secret_psnr: float, notes: tuple[str, ...]
) -> PictureStego:
    stego = message.hide_payload(cover, payload, locks)
    stego_psnr = metrics.errors(visible(cover.file.data), visible(stego.data)).psnr
    return PictureStego(
        **vars(replace(stego, notes=stego.notes + notes)), stego_psnr=stego_psnr, secret_psnr=secret_psnr
    )


def _densely(
    cover: Cover, picture: Picture, own: Secret, locks: Iterator[Lock], balance: float, lossless: bool
) -> PictureStego:
    assert isinstance(cover.file, Bitmap)
    carrier = Pixels(cover.file, fold=False)
    samples, level = len(carrier.numbers) - len(carrier.frozen()), carrier.high / 255
    densest = _DENSEST_EXACT if lossless or level > 1 else _DENSEST + balance / 12
    budget = _checked(int(densest * samples / 8) - envelope.OVERHEAD - 1)
    log.info("compressing the secret")
    mse, bits = (0, 0) if lossless else shared_error(picture.image, samples, 10 ** (-balance / 10) / level**2)
    payload, quality, notes = _smallest(picture, own, mse, bits, budget, lossless)
    if len(payload) > budget + 1:
        raise CapacityError(
            f"the secret needs {in_units(len(payload))}, but the cover holds {in_units(budget)}",
            "choose a larger cover" + ", or go without --lossless" * lossless,
        )
    rate = 8 * (len(payload) + envelope.OVERHEAD) / samples
    data, numbers = message.embed_checked(carrier, cover.file.format, _plans(carrier, rate), payload, locks)
    stego_psnr = metrics.errors(carrier.planes, numbers.reshape(carrier.planes.shape)).psnr + 20 * math.log10(level)
    changes, notes = int(np.count_nonzero(numbers != carrier.numbers)), (*cover.notes, *notes, VISIBLE_TO_DETECTORS)
    return PictureStego(
        data, cover.file.format, "coded", rate, "sample", changes, notes, stego_psnr=stego_psnr, secret_psnr=quality
    )


def _smallest(
    picture: Picture, own: Secret, mse: float, bits: float, budget: int, lossless: bool
) -> tuple[bytes, float, tuple[str, ...]]:
    """The payload, the secret's PSNR and the notes. The secret's own file wins wherever it is about as small."""
    unchanged = ("the secret's own file was hidden, unchanged",)
    if (len(own.content) <= min(bits / 8, budget)) or (lossless and not picture.is_whole):
        return own.pack(), math.inf, unchanged
    packed = codec.exact(picture.image) if mse == 0 else None
    if packed is None or (len(packed.data) > budget and not lossless):
        packed = codec.lossy(picture.image, mse * (bits < 10 * budget), budget)
    return (own.pack(), math.inf, unchanged) if len(own.content) <= len(packed.data) else _recompressed(picture, packed)


def _recompressed(picture: Picture, packed: codec.Packed) -> tuple[bytes, float, tuple[str, ...]]:
    quality, (width, height) = picture.psnr(codec.unpack(packed.data)), packed.size
    notes = [
        f"the secret was recompressed to {in_units(len(packed.data))}" + ", with its exact pixels" * math.isinf(quality)
    ]
    if packed.size != picture.image.size:
        notes.append(f"it was shrunk to {width:,} × {height:,} first, and comes back enlarged to its own size")
    if not picture.is_whole:
        notes.append("it comes back as one still picture, in 8-bit grey or RGB")
    return Secret(Kind.PICTURE, packed.data).pack(compress=False), quality, tuple(notes)


def _checked(budget: int) -> int:
    if budget < _SMALLEST_BUDGET:
        raise CapacityError(
            "the cover is too small or too flat to hold a picture", "choose a larger photo, and a .png output"
        )
    return budget


def _plans(carrier: Pixels, rate: float) -> Iterator[Plan]:
    """Squared error, a little dearer in green, where the eye looks. The alphabet is just wide enough."""
    channels = carrier.planes.shape[2]
    weights = np.sqrt(np.diag(metrics.COLOUR_METRIC)) if channels == 3 and rate < 4 else np.ones(channels)
    costs = carrier.costs(np.tile(weights.astype(np.float32), len(carrier.numbers) // channels))
    wide_enough = [modulus for modulus in MODULI if modulus >= min(1.5 * 2**rate + (rate > 0.8), MODULI[-1])]
    for modulus in wide_enough[:4]:
        yield from 2 * [Plan(costs, modulus)]
