"""Training photos, read as they are needed so that a folder of any size will do."""

import logging
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from stegra.errors import InputError, StegoError
from stegra.imaging.folders import images_in
from stegra.imaging.formats import pillow
from stegra.imaging.source import file_bytes
from stegra.research.covers import SIDE

_LONGEST = 768  # larger photos are shrunk to this


class Photos:
    def __init__(self, folder: Path) -> None:
        self.folder, self._paths = folder, images_in(folder)

    def draw(self, random: np.random.Generator) -> Image.Image:
        """A random RGB photo. Unreadable files are reported once and passed over."""
        while self._paths:
            path = self._paths[random.integers(len(self._paths))]
            try:
                return _read(path)
            except StegoError as error:
                logging.getLogger(__name__).warning("skipping %r: %s", path.name, error)
                self._paths.remove(path)
        raise InputError(f"{self.folder} holds no readable images")


@lru_cache(maxsize=1024)
def _read(path: Path) -> Image.Image:
    image = pillow.plain(pillow.identify(file_bytes(path))).convert("RGB")
    image.thumbnail((_LONGEST, _LONGEST), Image.Resampling.BICUBIC, reducing_gap=None)
    return image


def grey_view(photo: Image.Image, random: np.random.Generator, contrast: float = 1) -> Image.Image:
    """A fresh cover in the DCT paper's setting: most of the photo, grey, 256 × 256, flipped and turned at random."""
    grey = np.asarray(crop(photo.convert("L").convert("F"), SIDE, Image.Resampling.BICUBIC, random))
    view = Image.fromarray(np.clip(np.rint(128 + (grey - 128) * contrast), 0, 255).astype(np.uint8))
    return view.transpose(Image.Transpose(turn)) if (turn := int(random.integers(8))) < 7 else view


def crop(photo: Image.Image, side: int, resampling: Image.Resampling, random: np.random.Generator) -> Image.Image:
    width, height = np.array(photo.size) * random.uniform(0.8, 1, 2)
    x, y = random.random(2) * (photo.width - width, photo.height - height)
    return photo.resize((side, side), resampling, (x, y, x + width, y + height))
