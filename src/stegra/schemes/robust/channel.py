"""What chat apps and social sites do to a photo."""

from collections.abc import Iterator

from PIL import Image

from stegra.imaging.formats import pillow

_LONG_SIDE = 1080


def recompressed(image: Image.Image, format: str, quality: int) -> Image.Image:
    options = {"subsampling": 2} if format == "jpeg" else {"method": 4}
    data = pillow.encode(image.convert("RGB"), format, quality=quality, icc_profile=None, **options)
    return pillow.load(pillow.identify(data))


def shrunk(image: Image.Image, resampling: Image.Resampling, long_side: int = _LONG_SIDE) -> Image.Image:
    """To `long_side`, or to three quarters if it is no larger already."""
    factor = long_side / max(image.size) if max(image.size) > long_side else 0.75
    return image.resize((round(image.width * factor), round(image.height * factor)), resampling)


def simulated(image: Image.Image) -> Iterator[Image.Image]:
    """A little harsher than what the docs promise. A large photo suffers more once it is small, so it starts there."""
    image = image.convert("RGB")
    small = shrunk(image, Image.Resampling.BICUBIC)
    yield recompressed(shrunk(recompressed(small, "jpeg", 68), Image.Resampling.BICUBIC), "jpeg", 68)
    start = small if max(image.size) > _LONG_SIDE else image
    yield recompressed(start, "webp", 72)
    yield recompressed(start, "jpeg", 55)
