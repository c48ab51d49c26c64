"""Everything that goes through Pillow: BMP, TIFF, PNM and WebP covers, conversions, and pixels to look at."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps

from stegra import limits
from stegra.errors import ImageError, LimitError, StegoError
from stegra.imaging.formats.bitmap import Bitmap

_READABLE = ["JPEG", "PNG", "BMP", "TIFF", "PPM", "WEBP", "GIF", "AVIF"]
_TIFF_LAYOUT_TAGS = {254, 255, 256, 257, 258, 259, 262, 266, 273, 277, 278, 279, 284, 317, 320, 338, 339, 347, 530}
_TIFF_LAYOUT_TAGS |= {322, 323, 324, 325, 330, 513, 514, 529, 531, 532}
_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"compress_level": 1},  # the data is compressed again after embedding
    "webp": {"lossless": True, "exact": True, "method": 2},
    "jpeg": {"quality": 92, "subsampling": 0},
}


@contextmanager
def _failing_as(problem: str) -> Iterator[None]:
    try:
        yield
    except (StegoError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise LimitError(f"the image is too large: {error}", "use a smaller image") from None
    except Exception as error:  # Pillow's plug-ins raise many kinds
        raise ImageError(f"{problem}: {error}", "save the image as an ordinary JPEG or PNG") from error


def identify(data: bytes, readable: list[str] = _READABLE) -> Image.Image:
    """Read the header alone."""
    if data[4:8] == b"ftyp" and readable is _READABLE:
        import pi_heif

        pi_heif.register_heif_opener()
        readable = [*readable, "HEIF"]
    with _failing_as("the image cannot be read"):
        try:
            image = Image.open(io.BytesIO(data), formats=readable)
        except Image.UnidentifiedImageError:
            raise ImageError(
                "the file is not an image of a known kind, or its header is damaged" if data else "the file is empty",
                "use a JPEG, PNG, BMP, TIFF, PGM, PPM, WebP, GIF, HEIC or AVIF file",
            ) from None
    limits.check_dimensions(*image.size)
    return image


def check_still(image: Image.Image) -> None:
    with _failing_as("the image cannot be read"):
        if image.format == "TIFF" and getattr(image, "is_animated", False):
            raise ImageError("the TIFF has several pages", "save one page as an image of its own")
        if image.format not in ("MPO", "HEIF") and getattr(image, "is_animated", False):
            raise ImageError(f"the {image.format} file is an animation", "save one frame as a still image")


def load(image: Image.Image) -> Image.Image:
    with _failing_as("the image is damaged"):
        image.load()
    return image


def upright(image: Image.Image) -> Image.Image:
    """With the EXIF rotation applied to the pixels."""
    with _failing_as("the image's EXIF data is damaged"):
        return ImageOps.exif_transpose(load(image)) if orientation(image) != 1 else load(image)


def orientation(image: Image.Image) -> int:
    try:
        value = image.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # viewers ignore EXIF data that they cannot parse
        return 1
    return int(value) if value is not None and value in range(1, 9) else 1


def plain(image: Image.Image) -> Image.Image:
    """As 8-bit L, LA, RGB or RGBA, whichever loses least."""
    image = load(image)
    if image.mode.startswith("I"):
        narrow = Image.fromarray(np.clip(np.rint(np.asarray(image) / 257), 0, 255).astype(np.uint8))
        narrow.info = image.info.copy()
        image = narrow
    mode = ("L" if image.mode in ("1", "L", "LA", "F") else "RGB") + ("A" if image.has_transparency_data else "")
    if image.mode == mode:
        return image
    with _failing_as("the image's colours cannot be converted"):
        converted = image.convert(mode)
    if image.mode in ("CMYK", "LAB"):
        converted.info.pop("icc_profile", None)  # it describes the old colour space
    return converted


def is_lossy(image: Image.Image, data: bytes) -> bool:
    if image.format == "WEBP":
        position = 12
        while data[position : position + 4] not in (b"VP8 ", b"VP8L", b""):
            position += 8 + (int.from_bytes(data[position + 4 : position + 8], "little") + 1 & ~1)
        return data[position : position + 4] != b"VP8L"
    return image.format in ("JPEG", "MPO", "HEIF", "AVIF") or "jpeg" in str(image.info.get("compression"))


def encode(image: Image.Image, format: str, **options: Any) -> bytes:
    """A file of this image, with the colour profile, EXIF, XMP and resolution in its `info`."""
    kept = {name: image.info[name] for name in ("icc_profile", "exif", "xmp", "dpi") if image.info.get(name)}
    file = io.BytesIO()
    with _failing_as(f"the image cannot be written as {format.upper()}"):
        image.save(file, format, **(kept | _OPTIONS.get(format, {}) | options))
    return file.getvalue()


def from_array(array: np.ndarray) -> Image.Image:
    pixels = array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array
    is_eight_bit = pixels.dtype == np.uint8 and (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4))
    if not pixels.size or not (is_eight_bit or (pixels.dtype == np.uint16 and pixels.ndim == 2)):
        raise ImageError(
            f"an array of {array.dtype} with shape {array.shape} is not an image",
            "pass uint8 [height, width] or [height, width, 1 to 4 channels], or uint16 [height, width]",
        )
    return Image.fromarray(pixels)


def read(image: Image.Image, data: bytes) -> Bitmap:
    """A lossless BMP, TIFF, PNM or WebP file that `identify` has opened."""
    format = str(image.format).lower()
    _check_depth(image)
    options = _tiff_options(load(image)) if format == "tiff" else {}
    samples = np.atleast_3d(np.asarray(load(image)))
    samples = samples.astype(np.uint16) if image.mode.startswith("I") else samples
    mode, info = image.mode, image.info

    def write(new: np.ndarray) -> bytes:
        changed = Image.frombytes(mode, new.shape[1::-1], new.tobytes()) if mode == "CMYK" else from_array(new)
        changed.info = info
        return encode(changed, format, **options)

    return Bitmap(format, data, samples, mode.endswith("A"), write)


def raw_layout(image: Image.Image) -> Any:
    """How the samples lie in the file, which `mode` does not tell. Known only until the image is loaded."""
    return next((tile.args for tile in getattr(image, "tile", ())), None)


def _check_depth(image: Image.Image) -> None:
    """Refuse what Pillow would silently rescale."""
    bits = 16 if image.mode.startswith("I") else 8
    stored = max(getattr(image, "tag_v2", {}).get(ExifTags.Base.BitsPerSample, (bits,)))
    arguments = raw_layout(image)
    if image.format == "PPM" and isinstance(arguments, tuple) and arguments[-1] not in (1, (1 << bits) - 1):
        raise ImageError(f"the PNM file's values go up to {arguments[-1]}, which is not supported", "save it as a PNG")
    if image.mode == "1":
        raise ImageError("the image is black and white only, so any change would show", "use a photo")
    if stored != bits or image.mode not in ("L", "LA", "RGB", "RGBA", "CMYK", "I", "I;16", "I;16B"):
        raise ImageError(
            f"{image.format} files of {stored}-bit {image.mode} samples cannot be rewritten without loss",
            "save it as a PNG, which may have 8 or 16 bits a sample",
        )


def _tiff_options(image: Image.Image) -> dict[str, Any]:
    """Keep the descriptive tags, and the compression unless EXIF or GPS directories, which libtiff drops, need none."""
    tags = image.getexif()
    directories = [tag for tag in (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo) if tag in tags and tags.get_ifd(tag)]
    for tag in (_TIFF_LAYOUT_TAGS | {ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo}) - set(directories):
        tags.pop(tag, None)
    return {"exif": tags, "compression": "raw" if directories else image.info.get("compression", "raw")}
