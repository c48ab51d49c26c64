"""The `coded` method: compress the secret, and embed its bits."""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from stegra.carriers.pixels import Pixels
from stegra.container import envelope
from stegra.container.capacity import FULL_RATE, changeable
from stegra.container.envelope import MODULI
from stegra.container.layouts import Plan, head_positions
from stegra.container.locks import Locks
from stegra.container.payload import Kind, Secret
from stegra.errors import CapacityError, InputError, OutputError
from stegra.forensics import vetting
from stegra.imaging import metrics
from stegra.imaging.cover import Cover, CoverOptions, open_cover
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.picture import Picture
from stegra.methods import registry
from stegra.methods.default import SAFEST
from stegra.schemes import adaptive
from stegra.schemes.base import Message
from stegra.schemes.pictures import codec
from stegra.schemes.pictures.base import VISIBLE_TO_DETECTORS, PictureScheme, measured
from stegra.schemes.pictures.rate_allocation import shared_error
from stegra.schemes.pictures.secret import Fidelity, SecretPicture
from stegra.schemes.stego import PictureStego, Stego
from stegra.support.words import in_units

log = logging.getLogger(__name__)

WIDEST_BALANCE = 12
_DENSEST = 2.4  # bits a sample, which cost about 46 dB; a larger secret is compressed harder instead
_DENSEST_DEEP = 4.0  # in 16 bits the error is nothing, but coding time grows with the square of the alphabet
_DENSEST_EXACT = 6.0
_SMALLEST_BUDGET = 400  # bytes
_UNCHANGED = Fidelity(math.inf, True, ("the secret's own file was hidden, unchanged",))


@dataclass(frozen=True)
class _Fitted:
    payload: bytes
    fidelity: Fidelity


@dataclass(frozen=True)
class Coded(PictureScheme):
    balance: float = 0
    lossless: bool = False
    kinds = (Kind.PICTURE,)

    def configured(self, balance: float, lossless: bool, weights: Path | None) -> "Coded":
        if weights:
            raise InputError("weights belong to the stegot method")
        if not abs(balance) <= WIDEST_BALANCE:
            raise InputError(f"the balance must lie within ±{WIDEST_BALANCE} dB, not {balance}")
        return Coded(balance, lossless)

    def variant(self, text: str) -> "Coded":
        if text == "lossless":
            return Coded(lossless=True)
        try:
            return self.configured(float(text), False, None)
        except ValueError:
            raise InputError(f"coded takes a balance or lossless, not {text!r}") from None

    def reveal(self, message: Message, weights: Path | None) -> Picture:
        return codec.unpack(Secret.unpack(message.payload).content)

    def hide(self, cover: bytes, secret: SecretPicture, locks: Locks, options: CoverOptions) -> PictureStego:
        """The first that applies: the secret's own file at a rate of 0.4, a compressed one at that rate, or densely."""
        opened = open_cover(cover, options, may_decompress=True)
        vetted = _vetted(opened, options)
        if vetted and len(secret.file) < math.prod(vetted.file.size):  # a larger one is not worth trying
            with suppress(CapacityError):
                return measured(cover, _sparsely(vetted, secret.as_file().pack(), locks), _UNCHANGED)
        if not isinstance(opened.file, Bitmap):
            if options.format == "jpeg":
                return self._in_a_jpeg(cover, vetted or opened, secret, locks)
            opened = open_cover(cover, replace(options, format="png"), may_decompress=True)
            vetted = None
        assert isinstance(opened.file, Bitmap)
        carrier = Pixels(opened.file, fold=False)
        fitted = self._fitted(carrier, secret, locks.recipients)
        if vetted and 8 * len(fitted.payload) < FULL_RATE * len(carrier.numbers):
            with suppress(CapacityError):
                return measured(cover, _sparsely(vetted, fitted.payload, locks), fitted.fidelity)
        return measured(cover, _densely(opened, carrier, fitted.payload, locks), fitted.fidelity)

    def _in_a_jpeg(self, cover: bytes, opened: Cover, secret: SecretPicture, locks: Locks) -> PictureStego:
        capacity = adaptive.capacity_of(opened, SAFEST.carrier(opened.file), SAFEST, FULL_RATE)
        budget = _checked(capacity.payload - envelope.recipient_bytes(locks.recipients) - 1)
        fitted = self._smallest(secret, 0 if self.lossless else None, budget)
        if len(fitted.payload) > budget + 1:
            raise OutputError("a JPEG cannot hold this secret's exact pixels", "name the output .png")
        stego = _sparsely(opened, fitted.payload, locks)
        if not fitted.fidelity.is_exact:
            stego = replace(stego, notes=(*stego.notes, "a .png output would hold much more of the secret"))
        return measured(cover, stego, fitted.fidelity)

    def _fitted(self, carrier: Pixels, secret: SecretPicture, recipients: int) -> _Fitted:
        samples = _body_samples(carrier, recipients)
        level = carrier.high / 255
        if self.lossless:
            densest = _DENSEST_EXACT
        elif level > 1:
            densest = _DENSEST_DEEP
        else:
            densest = _DENSEST + self.balance / 12
        budget = _checked(int(densest * samples / 8) - envelope.OVERHEAD - 1)
        log.info("compressing the secret")
        mse: float | None = 0
        if not self.lossless:
            mse, bits = shared_error(secret.picture, samples, 10 ** (-self.balance / 10) / level**2)
            if len(secret.as_file().content) <= min(bits / 8, budget):
                return _Fitted(secret.as_file().pack(), _UNCHANGED)
            if bits > 10 * budget:  # so far over that trying would waste time
                mse = None
            elif not secret.picture.in_8_bits().is_whole:  # it cannot come back exact, so no bits go on that
                mse = max(mse, codec.FINEST_ERROR)
        fitted = self._smallest(secret, mse, budget)
        if len(fitted.payload) > budget + 1:
            raise CapacityError(
                f"the secret needs {in_units(len(fitted.payload))}, but the cover holds {in_units(budget)}",
                "choose a larger cover, or go without --lossless" if self.lossless else "choose a larger cover",
            )
        return fitted

    def _smallest(self, secret: SecretPicture, mse: float | None, budget: int) -> _Fitted:
        """At an error of `mse`, or with None as well as fits. The secret's own file wins wherever it is as small."""
        own = secret.as_file()
        picture = secret.picture.in_8_bits()
        if self.lossless and not picture.is_whole:
            return _Fitted(own.pack(), _UNCHANGED)
        packed = codec.exact(picture) if mse == 0 else None
        if packed is None or (len(packed.data) > budget and not self.lossless):
            packed = codec.lossy(picture, mse, budget)
        if len(own.content) <= len(packed.data):
            return _Fitted(own.pack(), _UNCHANGED)
        return _recompressed(secret, packed)


CODED = Coded()


def _vetted(opened: Cover, options: CoverOptions) -> Cover | None:
    """None if the cover's history would give a message away at any rate."""
    if isinstance(opened.file, Bitmap) and opened.was.is_lossy:
        return None
    try:
        return vetting.vetted(opened, options)
    except vetting.DetectableError:
        return None


def _sparsely(cover: Cover, payload: bytes, locks: Locks) -> Stego:
    method = registry.parse(None, allow_detectable=cover.is_unvetted)
    return adaptive.hide_payload(cover, payload, locks, method, FULL_RATE)


def _densely(cover: Cover, carrier: Pixels, payload: bytes, locks: Locks) -> Stego:
    rate = 8 * (len(payload) + envelope.OVERHEAD) / _body_samples(carrier, locks.recipients)
    data, numbers = adaptive.embed_checked(carrier, _plans(carrier, rate), payload, locks)
    changes = int(np.count_nonzero(numbers != carrier.numbers))
    notes = (*cover.notes_once_written(), VISIBLE_TO_DETECTORS)
    return Stego(data, cover.file.format, "coded", rate, "sample", changes, notes, VISIBLE_TO_DETECTORS)


def _body_samples(carrier: Pixels, recipients: int) -> int:
    """The changeable samples, less the share that each recipient's head takes."""
    samples = changeable(carrier)
    envelope.check_recipients(carrier, recipients)
    head = len(head_positions(len(carrier.numbers)))
    return samples - samples * recipients * head // (len(carrier.numbers) - head)


def _recompressed(secret: SecretPicture, packed: codec.Packed) -> _Fitted:
    fidelity = secret.fidelity(codec.unpack(packed.data))
    notes = [f"the secret was recompressed to {in_units(len(packed.data))}"]
    if fidelity.is_exact:
        notes[0] += ", with its exact pixels"
    if packed.size != secret.picture.size:
        notes.append("it was shrunk to {:,} × {:,} first, and comes back enlarged to its own size".format(*packed.size))
    payload = Secret(Kind.PICTURE, packed.data).pack(compress=False)
    return _Fitted(payload, replace(fidelity, notes=(*notes, *fidelity.notes)))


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
    least = 1.5 * 2**rate
    if rate > 0.8:
        least += 1
    wide_enough = [modulus for modulus in MODULI if modulus >= min(least, MODULI[-1])]
    for modulus in wide_enough[:4]:
        yield from 2 * [Plan(costs, modulus)]
