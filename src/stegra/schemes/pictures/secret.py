"""The picture that is to be hidden."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from stegra.container import gathering
from stegra.container.payload import Secret
from stegra.errors import ImageError, MissingExtraError
from stegra.imaging import comparison, files, metrics, names, view
from stegra.imaging.formats import pillow
from stegra.imaging.picture import Picture
from stegra.imaging.source import ImageSource, file_bytes

_RUINED = 24  # dB


@dataclass(frozen=True)
class Fidelity:
    """Of a recovered picture."""

    psnr: float
    is_exact: bool
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class SecretPicture:
    name: str
    file: bytes
    picture: Picture
    """Upright."""

    @classmethod
    def of(cls, source: ImageSource) -> "SecretPicture":
        try:
            file = file_bytes(source)
            picture = view.shown(file)
        except (ImageError, MissingExtraError) as error:
            hint = f"{error.hint}; stegra hide takes any file as it is" if error.hint else ""
            raise type(error)(f"of the secret picture: {error}", hint) from None
        file = files.finished(file)
        name = Path(source).name if isinstance(source, str | os.PathLike) else "picture" + _suffix(file)
        return cls(name, file, picture)

    def as_file(self) -> Secret:
        return gathering.of_files([(self.name, self.file)])

    def fidelity(self, recovered: Picture) -> Fidelity:
        sent = self.picture.in_8_bits()
        is_exact = (
            sent.is_whole and sent.profile == recovered.profile and np.array_equal(sent.samples, recovered.samples)
        )
        psnr = comparison.errors(self.picture, recovered).psnr
        if math.isinf(psnr) and sent.samples.shape == recovered.samples.shape and sent.profile == recovered.profile:
            psnr = metrics.psnr_of(sent.samples, recovered.samples)  # they may differ where they are transparent
        notes = []
        if psnr < _RUINED:
            notes.append(
                "much of the secret's detail is lost, and writing may be unreadable: reveal it before you send it"
            )
        if not sent.is_whole:
            notes.append("the secret comes back as one still picture, in 8-bit grey or RGB")
        if sent.profile != recovered.profile:
            notes.append("the secret was converted to sRGB, since its colour profile does not fit")
        return Fidelity(psnr, is_exact, tuple(notes))


def _suffix(file: bytes) -> str:
    if file.startswith(files.TIFF_SIGNATURES):
        return names.suffix_of("tiff")
    return names.suffix_of(str(pillow.identify(file).format).lower().replace("mpo", "jpeg"))


def split(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """The colour and the alpha."""
    return (image.convert(image.mode[:-1]), image.getchannel("A")) if image.mode.endswith("A") else (image, None)


def resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return image if image.size == size else image.resize(size, Image.Resampling.LANCZOS)
