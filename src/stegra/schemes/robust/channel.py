"""What chat apps and social sites do to a photo."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from stegra.imaging.formats import pillow
from stegra.imaging.sizes import scaled
from stegra.schemes.robust.planes import fitted, luma_of_image

LONG_SIDE = 1080
_QUALITY, _WEBP_QUALITY = 68, 72
_MOST_CLIPPED = 0.6


def recompressed(image: Image.Image, format: str, quality: int) -> Image.Image:
    options = {"subsampling": 2} if format == "jpeg" else {"method": 4}
    data = pillow.encode(image.convert("RGB"), format, quality=quality, icc_profile=None, **options)
    return pillow.load(pillow.identify(data))


def _shrunk(image: Image.Image) -> Image.Image:
    """To `LONG_SIDE`, or to three quarters if it is no larger already."""
    factor = LONG_SIDE / max(image.size) if max(image.size) > LONG_SIDE else 0.75
    return image.resize(scaled(image.size, factor), Image.Resampling.BICUBIC)


def simulated(image: Image.Image) -> Iterator[Image.Image]:
    """A little harsher than what the docs promise. A large photo suffers more once it is small, so it starts there."""
    image = image.convert("RGB")
    small = _shrunk(image)
    yield _shrunk_and_sent(recompressed(small, "jpeg", _QUALITY))
    start = small if max(image.size) > LONG_SIDE else image
    yield recompressed(start, "webp", _WEBP_QUALITY)
    yield recompressed(start, "jpeg", 55)


def sent(luma: np.ndarray) -> np.ndarray:
    """Shrunk only if it is large."""
    image = Image.fromarray(luma)
    return luma_of_image(recompressed(image.resize(fitted(image.size, LONG_SIDE)), "jpeg", _QUALITY))


def sent_twice(luma: np.ndarray) -> np.ndarray:
    return luma_of_image(_shrunk_and_sent(_shrunk_and_sent(Image.fromarray(luma))))


def sends(luma: np.ndarray, shrinking: float) -> Iterator[np.ndarray]:
    """A float32 luma, `shrinking` times smaller than its photo, as it is sent: plainly, and then in harsher ways."""
    image = _with_gain(luma, 1)
    once = recompressed(image, "jpeg", _QUALITY)
    yield luma_of_image(once)
    yield luma_of_image(_shrunk_and_sent(once if shrinking > 1 else _shrunk_and_sent(image)))
    # WebP keeps the photo's size. Its steps count for as much less as the photo is larger.
    yield luma_of_image(recompressed(image, "webp", round(100 - (100 - _WEBP_QUALITY) / shrinking)))


def filtered(luma: np.ndarray) -> Iterator[np.ndarray]:
    """Darker, and brighter unless that turns most of it white. Then sent."""
    for gain in (0.8, 1.2):
        if np.mean(gain * luma > 255) < _MOST_CLIPPED:
            yield luma_of_image(recompressed(_with_gain(luma, gain), "jpeg", _QUALITY))


def _shrunk_and_sent(image: Image.Image) -> Image.Image:
    return recompressed(_shrunk(image), "jpeg", _QUALITY)


def _with_gain(luma: np.ndarray, gain: float) -> Image.Image:
    return Image.fromarray(np.rint(np.clip(gain * luma, 0, 255)).astype(np.uint8))
