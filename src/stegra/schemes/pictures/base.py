"""What the schemes for pictures share."""

from abc import abstractmethod
from dataclasses import replace
from pathlib import Path

from stegra.container.locks import Locks
from stegra.container.payload import Kind, kind_byte
from stegra.imaging import comparison, view
from stegra.imaging.cover import CoverOptions
from stegra.imaging.metadata import exif
from stegra.imaging.picture import Picture
from stegra.schemes.base import Message, Scheme, Search
from stegra.schemes.pictures.secret import Fidelity, SecretPicture
from stegra.schemes.stego import PictureStego, Stego
from stegra.support.threads import parallel_map

VISIBLE_TO_DETECTORS = "the picture is invisible to the eye, but not to a detector"


class PictureScheme(Scheme):
    kinds: tuple[Kind, ...]
    """Of the payloads that it puts in the envelope."""

    def find(self, search: Search) -> Message | None:
        message = search.in_envelope
        return message if message and kind_byte(message.payload) in self.kinds else None

    @abstractmethod
    def configured(self, balance: float, lossless: bool, weights: Path | None) -> "PictureScheme":
        """With the options of `hide_image`. Those of another scheme are refused."""

    @abstractmethod
    def variant(self, text: str) -> "PictureScheme":
        """What "name:text" stands for in an evaluation."""

    @abstractmethod
    def hide(self, cover: bytes, secret: SecretPicture, locks: Locks, options: CoverOptions) -> PictureStego:
        pass


def measured(cover: bytes, stego: Stego, fidelity: Fidelity) -> PictureStego:
    """The stego image's PSNR is against the cover as it was given, so it counts any conversion too."""
    before, after = parallel_map(view.shown, [cover, stego.data])
    return PictureStego(
        **vars(replace(stego, notes=(*stego.notes, *fidelity.notes))),
        stego_psnr=comparison.errors(_cropped_like(before, after, stego.data), after).psnr,
        secret_psnr=fidelity.psnr,
        exact=fidelity.is_exact,
    )


def _cropped_like(cover: Picture, stego: Picture, file: bytes) -> Picture:
    """A cover that was taken back to an earlier JPEG has lost its first few rows and columns, as they are stored."""
    if cover.size == stego.size:
        return cover
    orientation = exif.orientation(file)
    stored = cover.unturned(orientation)
    width, height = stego.unturned(orientation).size
    return replace(stored, samples=stored.samples[-height:, -width:]).turned(orientation)
