"""Covers for experiments."""

from dataclasses import dataclass

from PIL import Image

from stegra.imaging.cover import Cover, open_cover, read
from stegra.imaging.formats import pillow
from stegra.imaging.metadata import stripping

SIDE = 256


@dataclass(frozen=True)
class Preparation:
    grey_256: bool = False
    """The DCT paper's setting: grey, and resized to 256 × 256 with a bicubic filter."""
    quality: int | None = None
    """Save as a JPEG of this quality first."""

    def __call__(self, data: bytes) -> Cover:
        if not self.grey_256 and self.quality is None:
            return open_cover(data)
        image = pillow.plain(pillow.identify(data))
        image = image.convert("L" if self.grey_256 else image.mode.removesuffix("A"))
        return self.of_pixels(image.resize((SIDE, SIDE), Image.Resampling.BICUBIC) if self.grey_256 else image)

    def of_pixels(self, image: Image.Image) -> Cover:
        image = stripping.bare(image)
        if self.quality is None:
            return Cover(read(pillow.encode(image, "png"), "png"))
        return Cover(read(pillow.encode(image, "jpeg", quality=self.quality), "jpeg"), original=image)
