"""Covers for experiments."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from stegra.imaging import files, view
from stegra.imaging.cover import Cover, CoverOptions, open_cover
from stegra.imaging.formats import pillow, png
from stegra.imaging.formats.jpeg import Jpeg

SIDE = 256


@dataclass(frozen=True)
class Preparation:
    grey_256: bool = False
    """The DCT paper's setting: grey, and resized to 256 × 256 with a bicubic filter."""
    quality: int | None = None
    """Save as a JPEG of this quality first."""

    @property
    def is_none(self) -> bool:
        return not self.grey_256 and self.quality is None

    def __call__(self, data: bytes) -> Cover:
        """Unless it is prepared, a cover is taken as it is, even if `hide` would refuse it."""
        if self.is_none:
            opened = open_cover(data, CoverOptions(keep_location=True, allow_detectable=True))
            return Cover(opened.file, opened.was)
        image = view.as_stored(data, with_profile=False).without_alpha().image()
        if self.grey_256:
            image = image.convert("L").resize((SIDE, SIDE), Image.Resampling.BICUBIC)
        return self.of_pixels(image)

    def of_pixels(self, image: Image.Image) -> Cover:
        pixels = np.atleast_3d(np.asarray(image))
        if self.quality is None:
            return Cover(png.read(png.draft(pixels)), files.PNG)
        jpeg = Jpeg(pillow.encode(image, "jpeg", quality=self.quality, subsampling=0))
        jpeg.precover = pixels
        return Cover(jpeg, files.PNG)
