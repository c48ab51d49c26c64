"""The ways of hiding a picture that an evaluation compares."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from stegra.api.revealing import reveal_image
from stegra.container.locks import Locks
from stegra.crypto.keys import Key
from stegra.errors import InputError, NoMessageError
from stegra.imaging import conversion, view
from stegra.imaging.cover import CoverOptions
from stegra.imaging.formats import pillow
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.picture import Picture
from stegra.research.evaluation import fingerprints
from stegra.schemes.base import Search
from stegra.schemes.pictures import stegot
from stegra.schemes.pictures.base import PictureScheme
from stegra.schemes.pictures.secret import SecretPicture
from stegra.support.checkpoints import Checkpoint

_AS_IT_IS = CoverOptions("png", keep_location=True, allow_detectable=True)


@dataclass(frozen=True)
class Damage:
    stego: bytes
    recovered: Picture | None
    """None if `reveal` finds nothing."""


@dataclass(frozen=True)
class Trip:
    stego: bytes
    recovered: Picture
    hide_seconds: float
    reveal_seconds: float
    damage: dict[str, Damage] = field(default_factory=dict)
    with_wrong_key: Picture | None = None
    """What the network makes of the image if the header's check is passed over."""
    latents: dict[str, np.ndarray] = field(default_factory=dict)


class PictureArm(ABC):
    @abstractmethod
    def trip(self, cover: bytes, secret: SecretPicture, random: Random, attack: bool) -> Trip:
        """Into a PNG file, and out of it again."""

    @abstractmethod
    def fingerprint(self, probes: Sequence[tuple[Picture, Picture]]) -> str:
        pass

    def curves(self) -> list[dict[str, float]]:
        """Of its training."""
        return []


@dataclass(frozen=True)
class PictureMethod(PictureArm):
    """Your own way to hide a picture. Images are RGB [height, width, 3] on 0–255, and are given as uint8.

    The stego image is rounded and saved as a PNG file, and `reveal` gets what is read from that file.
    """

    hide: Callable[[np.ndarray, np.ndarray], ArrayLike]
    """(cover, secret) -> stego"""
    reveal: Callable[[np.ndarray], ArrayLike]
    """stego -> secret"""
    name: str = "yours"

    def trip(self, cover: bytes, secret: SecretPicture, random: Random, attack: bool) -> Trip:
        under = _rgb(view.shown(cover))
        hidden = _rgb(secret.picture)
        started = time.perf_counter()
        stego = conversion.finished(self._checked(self.hide(under.copy(), hidden.copy()), under), "png")
        halfway = time.perf_counter()
        recovered = self._checked(self.reveal(_rgb(view.shown(stego))), hidden)
        return Trip(stego, recovered, halfway - started, time.perf_counter() - halfway)

    def fingerprint(self, probes: Sequence[tuple[Picture, Picture]]) -> str:
        def probe(cover: Picture, secret: Picture) -> list[ArrayLike]:
            stego = self._checked(self.hide(_rgb(cover), _rgb(secret)), _rgb(cover)).samples
            return [stego, self.reveal(stego.copy())]

        hiding = fingerprints.of_function(self.hide, [partial(probe, *pair) for pair in probes])
        return self.name + hiding + fingerprints.of_function(self.reveal, [])

    def _checked(self, image: ArrayLike, like: np.ndarray) -> Picture:
        if np.shape(image) != like.shape:
            raise InputError(f"{self.name} gave an image of the shape {np.shape(image)}, not {like.shape}")
        return Picture(np.clip(np.rint(np.asarray(image, np.float32)), 0, 255).astype(np.uint8))


@dataclass(frozen=True)
class Ours(PictureArm):
    scheme: PictureScheme

    def trip(self, cover: bytes, secret: SecretPicture, random: Random, attack: bool) -> Trip:
        key = Key(random.randbytes(32))
        started = time.perf_counter()
        stego = self.scheme.hide(cover, secret, Locks(key, random), _AS_IT_IS).data
        halfway = time.perf_counter()
        recovered = view.of_image(reveal_image(stego, key))
        return Trip(stego, recovered, halfway - started, time.perf_counter() - halfway)

    def fingerprint(self, probes: Sequence[tuple[Picture, Picture]]) -> str:
        return repr(self.scheme)


@dataclass(frozen=True)
class Stegot(PictureArm):
    scheme: stegot.Stegot

    def trip(self, cover: bytes, secret: SecretPicture, random: Random, attack: bool) -> Trip:
        model, _ = stegot.models.load(self.scheme.weights)
        key = Key(random.randbytes(32))
        started = time.perf_counter()
        stego = self.scheme.hide(cover, secret, Locks(key, random), _AS_IT_IS).data
        halfway = time.perf_counter()
        message = Search.of(stego, key).in_envelope
        assert message and isinstance(message.file, Bitmap)
        trip = Trip(
            stego, self.scheme.reveal(message, self.scheme.weights), halfway - started, time.perf_counter() - halfway
        )
        if not attack or self.scheme.bypass:
            return trip
        from stegra.nets.stegot import tiles

        draws = np.random.default_rng(random.getrandbits(64))
        return replace(
            trip,
            damage={
                harm: Damage(file, self._revealed(file, key)) for harm, file in damaged(message.file.colour, draws)
            },
            with_wrong_key=self.scheme.recover(replace(message, key=draws.bytes(32)), model),
            latents=tiles.latents(model, message.file.colour, _rgb(trip.recovered)),
        )

    def _revealed(self, file: bytes, key: Key) -> Picture | None:
        try:
            return view.of_image(reveal_image(file, key, weights=self.scheme.weights))
        except NoMessageError:
            return None

    def fingerprint(self, probes: Sequence[tuple[Picture, Picture]]) -> str:
        return f"stegot {self.scheme.bypass} {fingerprints.of_file(self.scheme.weights)}"

    def curves(self) -> list[dict[str, float]]:
        return [] if self.scheme.bypass else Checkpoint.load(self.scheme.weights, "stegot").facts.get("curves", [])


def arm_for(scheme: PictureScheme) -> PictureArm:
    return Stegot(scheme) if isinstance(scheme, stegot.Stegot) else Ours(scheme)


def _rgb(picture: Picture) -> np.ndarray:
    return picture.in_srgb().in_8_bits().in_rgb().colour.copy()


def damaged(pixels: np.ndarray, random: np.random.Generator) -> Iterator[tuple[str, bytes]]:
    """Each edit's name, and the file that it leaves."""
    image = Image.fromarray(pixels)
    noisy = np.clip(np.rint(pixels + random.normal(size=pixels.shape)), 0, 255).astype(np.uint8)
    blanked = pixels.copy()
    height, width = pixels.shape[:2]
    blanked[height // 3 :, width // 3 :][: height // 4, : width // 4] = 0  # off the grid of patches, as a real edit is
    turned = image.rotate(5, Image.Resampling.BICUBIC).rotate(-5, Image.Resampling.BICUBIC)
    yield "noise of σ = 1", pillow.encode(Image.fromarray(noisy), "png")
    yield "a sixteenth blanked", pillow.encode(Image.fromarray(blanked), "png")
    yield "turning by 5° and back", pillow.encode(turned, "png")
    yield "JPEG at quality 95", pillow.encode(image, "jpeg", quality=95)
