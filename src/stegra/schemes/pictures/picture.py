"""The picture that is to be hidden."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from stegra.errors import ImageError
from stegra.imaging import metrics, names
from stegra.imaging.formats import pillow
from stegra.imaging.source import ImageSource, file_bytes


@dataclass(frozen=True)
class Picture:
    name: str
    file: bytes
    image: Image.Image
    """Upright, in L, LA, RGB or RGBA."""
    is_whole: bool
    """Whether `image` has all that the file shows: not so for 16 bits, CMYK or an animation."""

    @classmethod
    def of(cls, source: ImageSource) -> "Picture":
        try:
            file = file_bytes(source)
            opened = pillow.identify(file)
            format, is_deep = str(opened.format).lower(), "16" in str(pillow.raw_layout(opened))
            is_still = format == "mpo" or not getattr(opened, "is_animated", False)
            is_whole = is_still and not is_deep and opened.mode in ("1", "P", "L", "LA", "RGB", "RGBA")
            image = pillow.plain(pillow.upright(opened))
        except ImageError as error:
            raise ImageError(f"of the secret picture: {error}", error.hint) from None
        unnamed = "picture" + names.SUFFIXES.get(format.replace("mpo", "jpeg"), [f".{format}"])[0]
        return cls(Path(source).name if isinstance(source, str | os.PathLike) else unnamed, file, image, is_whole)

    def psnr(self, recovered: Image.Image) -> float:
        return metrics.errors(colours(self.image), colours(recovered)).psnr


def split(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """The colour and the alpha."""
    return (image.convert(image.mode[:-1]), image.getchannel("A")) if image.mode.endswith("A") else (image, None)


def colours(image: Image.Image) -> np.ndarray:
    return np.atleast_3d(np.asarray(split(image)[0]))


def resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return image if image.size == size else image.resize(size, Image.Resampling.LANCZOS)


def scaled(size: tuple[int, int], factor: float) -> tuple[int, int]:
    return max(round(size[0] * factor), 1), max(round(size[1] * factor), 1)
