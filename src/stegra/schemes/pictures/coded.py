"""The `coded` method: compress the secret, and embed its bits."""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from stegra.carriers.pixels import Pixels
from stegra.container import envelope
from stegra.container.capacity import SAFE_RATE, Capacity, changeable
from stegra.container.envelope import MODULI, Lock
from stegra.container.layouts import Plan
from stegra.container.payload import Kind, Secret, gather
from stegra.errors import CapacityError, OutputError, in_units
from stegra.imaging import metrics
from stegra.imaging.cover import Cover, kind_of, open_cover
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.formats.jpeg import Jpeg
from stegra.imaging.source import ImageSource, file_bytes
from stegra.imaging.view import visible
from stegra.methods import registry
from stegra.schemes import adaptive
from stegra.schemes.pictures import codec
from stegra.schemes.pictures.picture import Picture
from stegra.schemes.pictures.rate_allocation import shared_error
from stegra.schemes.stego import VISIBLE_TO_DETECTORS, PictureStego

log = logging.getLogger(__name__)

WIDEST_BALANCE = 12
_DENSEST = 2.4  # bits a sample, which cost about 46 dB; a larger secret is compressed harder instead
_DENSEST_DEEP = 4.0  # in 16 bits the error is nothing, but coding time grows with the square of the alphabet
_DENSEST_EXACT = 6.0
_SMALLEST_BUDGET = 400  # bytes
_UNCHANGED = ("the secret's own file was hidden, unchanged",)

Fitted = tuple[bytes, float, tuple[str, ...]]
"""The payload, the secret's PSNR, and notes for the user."""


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
    # Changes to a decompressed JPEG are plain to a detector at any rate.
    has_safe_rate = isinstance(opened.file, Jpeg) or not kind_of(data).lossy
    if has_safe_rate and len(picture.file) < math.prod(opened.file.size):  # a larger one is not worth trying
        with suppress(CapacityError):
            return _as_message(opened, own.pack(), locks, math.inf, _UNCHANGED)
    if isinstance(opened.file, Jpeg) and format is None:
        opened, has_safe_rate = open_cover(data, "png", strip, may_decompress=True), False
    if isinstance(opened.file, Bitmap):
        carrier = Pixels(opened.file, fold=False)
        payload, quality, notes = _fitted(carrier, picture, own, balance, lossless)
        if has_safe_rate and 8 * len(payload) < SAFE_RATE * len(carrier.numbers):
            with suppress(CapacityError):
                return _as_message(opened, payload, locks, quality, notes)
        return _densely(carrier, payload, locks, quality, (*opened.notes, *notes))
    if lossless:
        raise OutputError("a JPEG cannot hold this secret's exact pixels", "name the output .png")
    budget = _checked(Capacity.of(registry.choose(opened, None).carrier, None).payload - 1)
    payload, quality, notes = _recompressed(picture, codec.lossy(picture.image, 0, budget))
    return _as_message(opened, payload, locks, quality, (*notes, "a .png output would hold much more of it"))


def _as_message(
    cover: Cover, payload: bytes, locks: Iterator[Lock], secret_psnr: float, notes: tuple[str, ...]
) -> PictureStego:
    stego = adaptive.hide_payload(cover, payload, locks)
    stego_psnr = metrics.errors(visible(cover.file.data), visible(stego.data)).psnr
    return PictureStego(
        **vars(replace(stego, notes=stego.notes + notes)), stego_psnr=stego_psnr, secret_psnr=secret_psnr
    )


def _densely(
    carrier: Pixels, payload: bytes, locks: Iterator[Lock], secret_psnr: float, notes: tuple[str, ...]
) -> PictureStego:
    format, rate = carrier.bitmap.format, 8 * (len(payload) + envelope.OVERHEAD) / changeable(carrier)
    data, numbers = adaptive.embed_checked(carrier, format, _plans(carrier, rate), payload, locks)
    stego_psnr = metrics.errors(carrier.planes, numbers.reshape(carrier.planes.shape)).psnr + 20 * math.log10(
        carrier.high / 255
    )
    changes, notes = int(np.count_nonzero(numbers != carrier.numbers)), (*notes, VISIBLE_TO_DETECTORS)
    return PictureStego(
        data, format, "coded", rate, "sample", changes, notes, stego_psnr=stego_psnr, secret_psnr=secret_psnr
    )


def _fitted(carrier: Pixels, picture: Picture, own: Secret, balance: float, lossless: bool) -> Fitted:
    samples, level = changeable(carrier), carrier.high / 255
    densest = _DENSEST_EXACT if lossless else _DENSEST_DEEP if level > 1 else _DENSEST + balance / 12
    budget = _checked(int(densest * samples / 8) - envelope.OVERHEAD - 1)
    log.info("compressing the secret")
    mse, bits = (0, 0) if lossless else shared_error(picture.image, samples, 10 ** (-balance / 10) / level**2)
    fitted = _smallest(picture, own, mse, bits, budget, lossless)
    if len(fitted[0]) > budget + 1:
        raise CapacityError(
            f"the secret needs {in_units(len(fitted[0]))}, but the cover holds {in_units(budget)}",
            "choose a larger cover" + ", or go without --lossless" * lossless,
        )
    return fitted


def _smallest(picture: Picture, own: Secret, mse: float, bits: float, budget: int, lossless: bool) -> Fitted:
    """The secret's own file wins wherever it is about as small."""
    if (len(own.content) <= min(bits / 8, budget)) or (lossless and not picture.is_whole):
        return own.pack(), math.inf, _UNCHANGED
    packed = codec.exact(picture.image) if mse == 0 else None
    if packed is None or (len(packed.data) > budget and not lossless):
        packed = codec.lossy(picture.image, mse * (bits < 10 * budget), budget)
    return (
        (own.pack(), math.inf, _UNCHANGED) if len(own.content) <= len(packed.data) else _recompressed(picture, packed)
    )


def _recompressed(picture: Picture, packed: codec.Packed) -> Fitted:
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
