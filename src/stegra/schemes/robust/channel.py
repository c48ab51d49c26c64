"""What chat apps and social sites do to a photo."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from stegra.imaging.formats import pillow
from stegra.schemes.robust.planes import luma_of_image

LONG_SIDE = 1080
_QUALITY, _WEBP_QUALITY = 68, 72


def recompressed(image: Image.Image, format: str, quality: int) -> Image.Image:
    options = {"subsampling": 2} if format == "jpeg" else {"method": 4}
    data = pillow.encode(image.convert("RGB"), format, quality=quality, icc_profile=None, **options)
    return pillow.load(pillow.identify(data))


def shrunk(image: Image.Image, resampling: Image.Resampling, long_side: int = LONG_SIDE) -> Image.Image:
    """To `long_side`, or to three quarters if it is no larger already."""
    factor = long_side / max(image.size) if max(image.size) > long_side else 0.75
    return image.resize((round(image.width * factor), round(image.height * factor)), resampling)


def simulated(image: Image.Image) -> Iterator[Image.Image]:
    """A little harsher than what the docs promise. A large photo suffers more once it is small, so it starts there."""
    image = image.convert("RGB")
    small = shrunk(image, Image.Resampling.BICUBIC)
    yield _sent_again(recompressed(small, "jpeg", _QUALITY))
    start = small if max(image.size) > LONG_SIDE else image
    yield recompressed(start, "webp", _WEBP_QUALITY)
    yield recompressed(start, "jpeg", 55)


def sent_twice(luma: np.ndarray) -> np.ndarray:
    once = recompressed(shrunk(Image.fromarray(luma), Image.Resampling.BICUBIC), "jpeg", _QUALITY)
    return luma_of_image(_sent_again(once))


def edited(luma: np.ndarray, shrinking: float) -> Iterator[np.ndarray]:
    """A float32 luma, `shrinking` times smaller than its photo, as it is sent: plainly, and then in harsher ways."""
    image = _with_gain(luma, 1)
    is_small = max(image.size) < LONG_SIDE
    sent = recompressed(image, "jpeg", _QUALITY)
    yield luma_of_image(sent)
    yield sent_twice(np.asarray(image)) if is_small else luma_of_image(_sent_again(sent))
    for gain in (0.8, 1.2):
        yield luma_of_image(recompressed(_with_gain(luma, gain), "jpeg", _QUALITY))
    # WebP keeps the photo's size. Its steps count for as much less as the photo is larger.
    yield luma_of_image(recompressed(image, "webp", round(100 - (100 - _WEBP_QUALITY) / shrinking)))


def _sent_again(image: Image.Image) -> Image.Image:
    return recompressed(shrunk(image, Image.Resampling.BICUBIC), "jpeg", _QUALITY)


def _with_gain(luma: np.ndarray, gain: float) -> Image.Image:
    return Image.fromarray(np.rint(np.clip(gain * luma, 0, 255)).astype(np.uint8))
