"""Call Pillow, and turn its failures into ours."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from PIL import Image

from stegra import limits
from stegra.errors import ImageError, LimitError, StegoError
from stegra.support import extras

_READABLE = ["JPEG", "PNG", "BMP", "TIFF", "PPM", "WEBP", "GIF", "AVIF"]


@contextmanager
def failing_as(problem: str) -> Iterator[None]:
    try:
        yield
    except (StegoError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise LimitError(f"the image is too large: {error}", "use a smaller image") from None
    except Exception as error:  # Pillow's plug-ins raise many kinds
        raise ImageError(f"{problem}: {error}", "save the image as an ordinary JPEG or PNG") from error


def identify(data: bytes, readable: list[str] = _READABLE, is_picture: bool = True) -> Image.Image:
    """Read the header alone."""
    if readable is _READABLE and _is_heic(data):
        extras.require("heic", "a HEIC image")
        import pillow_heif

        pillow_heif.register_heif_opener()
        readable = ["HEIF"]
    with failing_as("the image cannot be read"):
        try:
            image = Image.open(io.BytesIO(data), formats=readable)
        except Image.UnidentifiedImageError:
            raise ImageError(
                "the file is not an image of a known kind, or its header is damaged" if data else "the file is empty",
                "use a JPEG, PNG, BMP, TIFF, PGM, PPM, WebP, GIF, HEIC or AVIF file",
            ) from None
    if is_picture:
        limits.check_dimensions(*image.size)
    return image


def is_still(image: Image.Image) -> bool:
    """The further images of an MPO or a HEIC file are previews and maps of the first."""
    with failing_as("the image cannot be read"):
        return image.format in ("MPO", "HEIF") or not getattr(image, "is_animated", False)


def check_still(image: Image.Image) -> None:
    if is_still(image):
        return
    if image.format == "TIFF":
        raise ImageError("the TIFF has several pages", "save one page as an image of its own")
    raise ImageError(f"the {image.format} file is an animation", "save one frame as a still image")


def load(image: Image.Image) -> Image.Image:
    with failing_as("the image is damaged"):
        image.load()
    return image


def encode(image: Image.Image, format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    with failing_as(f"the image cannot be written as {format.upper()}"):
        image.save(file, format, **options)
    return file.getvalue()


def _is_heic(data: bytes) -> bool:
    brands = data[8 : min(int.from_bytes(data[:4]), 256)] if data[4:8] == b"ftyp" else b""
    return any(brand in brands for brand in (b"hei", b"hev", b"mif1", b"msf1")) and b"avi" not in brands
