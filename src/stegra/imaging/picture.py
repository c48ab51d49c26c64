"""What an image file shows."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from stegra.imaging import colour_spaces


@dataclass(frozen=True, eq=False)
class Picture:
    samples: np.ndarray
    """uint8 or uint16 [height, width, channels]: grey or RGB, then perhaps straight alpha."""
    profile: bytes = b""
    """The ICC profile that gives the samples their colours. Empty for sRGB."""
    is_whole: bool = True
    """Whether these are all of the file's samples, as it stores them: not so for CMYK, floats or an animation."""

    @property
    def size(self) -> tuple[int, int]:
        return self.samples.shape[1], len(self.samples)

    @property
    def has_alpha(self) -> bool:
        return self.samples.shape[2] % 2 == 0

    @property
    def is_grey(self) -> bool:
        return self.samples.shape[2] < 3

    @property
    def is_deep(self) -> bool:
        """Whether it needs 16 bits a sample."""
        return self.samples.dtype == np.uint16 and bool((self.samples % 257).any())

    @property
    def is_opaque(self) -> bool:
        return not self.has_alpha or bool(self.samples[..., -1].min() == np.iinfo(self.samples.dtype).max)

    @property
    def colour(self) -> np.ndarray:
        return self.samples[..., :-1] if self.has_alpha else self.samples

    def image(self) -> Image.Image:
        """In 8 bits: L, LA, RGB or RGBA."""
        image = Image.fromarray(_for_pillow(self.in_8_bits().samples))
        image.info = {"icc_profile": self.profile} if self.profile else {}
        return image

    def in_8_bits(self) -> "Picture":
        if self.samples.dtype == np.uint8:
            return self
        rounded = ((self.samples.astype(np.uint32) + 128) // 257).astype(np.uint8)
        return Picture(rounded, self.profile, self.is_whole and not self.is_deep)

    def in_srgb(self) -> "Picture":
        """With the profile applied, in 8 bits. Colours that sRGB lacks are clipped."""
        if not self.profile:
            return self
        narrow = self.in_8_bits()
        colour = np.asarray(colour_spaces.to_srgb(Image.fromarray(_for_pillow(narrow.colour)), self.profile))
        channels = [colour[..., 1:2] if self.is_grey else colour, narrow.samples[..., narrow.colour.shape[2] :]]
        return Picture(np.dstack(channels), is_whole=False)

    def in_rgb(self) -> "Picture":
        if not self.is_grey:
            return self
        grey = self.in_srgb()
        return replace(grey, samples=grey.samples[..., [0, 0, 0, 1] if self.has_alpha else [0, 0, 0]])

    def without_alpha(self) -> "Picture":
        return replace(self, samples=self.colour)

    def turned(self, orientation: int) -> "Picture":
        """Upright, given the EXIF orientation of the samples."""
        samples = self.samples.swapaxes(0, 1) if orientation >= 5 else self.samples
        if orientation in (2, 3, 6, 7):
            samples = samples[:, ::-1]
        if orientation in (3, 4, 7, 8):
            samples = samples[::-1]
        return replace(self, samples=np.ascontiguousarray(samples))

    def unturned(self, orientation: int) -> "Picture":
        """As an upright picture is stored under this orientation."""
        return self.turned({6: 8, 8: 6}.get(orientation, orientation))

    def over(self, background: int) -> np.ndarray:
        """On a grey level: [height, width, 1 or 3] on 0–255, as uint8 if that is exact and else as float32."""
        most = np.iinfo(self.samples.dtype).max
        colour = self.colour if most == 255 else self.colour / np.float32(257)
        if self.is_opaque:
            return colour
        opacity = self.samples[..., -1:] / np.float32(most)
        return colour * opacity + background * (1 - opacity)


def _for_pillow(samples: np.ndarray) -> np.ndarray:
    return samples[..., 0] if samples.shape[2] == 1 else samples
