"""Small colour covers for training the policies."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, JpegImagePlugin

from stegra.imaging import files, view
from stegra.imaging.cover import Cover
from stegra.imaging.formats import pillow
from stegra.imaging.formats.jpeg import Jpeg
from stegra.imaging.source import file_bytes
from stegra.research.covers import SIDE, Preparation
from stegra.research.training.photos import Photos, crop

_MOST_CROPS = 48  # of one photo
_QUALITIES = (75, 96)


def lossless_cover(photos: Photos, random: np.random.Generator) -> Cover:
    """Most of a photo, shrunk."""
    return Preparation().of_pixels(crop(photos.draw(random), SIDE, Image.Resampling.LANCZOS, random))


def jpeg_cover(photos: Photos, random: np.random.Generator) -> Cover:
    """A crop of a photo at its own size. That of a JPEG keeps its grid and its tables, and so the camera's noise."""
    crops = photos.draw_with(_jpeg_crops, random)
    return Cover(Jpeg(crops[random.integers(len(crops))]), files.JPEG)


@lru_cache(maxsize=1024)
def _jpeg_crops(path: Path) -> list[bytes]:
    data = file_bytes(path)
    image = view.as_stored(data, with_profile=False).image().convert("RGB")
    random = np.random.default_rng(len(data))
    options: dict[str, object] = {"quality": int(random.integers(*_QUALITIES))}
    if isinstance(original := pillow.identify(data), JpegImagePlugin.JpegImageFile):
        options = {"qtables": original.quantization, "subsampling": JpegImagePlugin.get_sampling(original)}
    if min(image.size) < SIDE:
        image = image.resize((SIDE, SIDE), Image.Resampling.LANCZOS)
    count = min(image.width * image.height // SIDE**2, _MOST_CROPS)
    corners = 16 * random.integers((np.array(image.size) - SIDE) // 16 + 1, size=(count, 2))
    return [pillow.encode(image.crop((x, y, x + SIDE, y + SIDE)), "jpeg", **options) for x, y in corners]
