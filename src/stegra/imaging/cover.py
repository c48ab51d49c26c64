"""Open an image for hiding or revealing. The content decides the format, and never the file's name."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from stegra.errors import ImageError, InputError, OutputError
from stegra.imaging import names
from stegra.imaging.formats import png
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.formats.jpeg import Jpeg
from stegra.imaging.source import ImageSource, file_bytes

if TYPE_CHECKING:
    from PIL import Image

ImageFile = Jpeg | Bitmap

_WITH_ALPHA = ("png", "tiff", "webp")


@dataclass(frozen=True)
class Cover:
    file: ImageFile
    notes: tuple[str, ...] = ()
    """What was done to the image before hiding, for the user."""
    original: "Image.Image | None" = None
    """The pixels that `file` was compressed from, if it was compressed here."""


@dataclass(frozen=True)
class Kind:
    format: str
    lossy: bool
    rewritable: bool
    """Whether it can be read as whole numbers, and written back in its own format."""


def kind_of(data: bytes) -> Kind:
    if data.startswith(b"\xff\xd8\xff"):
        return Kind("jpeg", lossy=True, rewritable=True)
    if data.startswith(png.SIGNATURE) and not png.has_palette(data):
        return Kind("png", lossy=False, rewritable=True)
    from stegra.imaging.formats import pillow

    image = pillow.identify(data)
    pillow.check_still(image)
    format, lossy = str(image.format).lower(), pillow.is_lossy(image, data)
    loses = image.mode in ("P", "PA") or (format == "bmp" and (image.mode == "RGBA" or data[28:29] == b"\x10"))
    return Kind(format, lossy, format in names.SUFFIXES and not lossy and not loses)


def read(data: bytes, format: str) -> ImageFile:
    """A file of a rewritable kind."""
    if format == "jpeg":
        return Jpeg(data)
    if format == "png":
        return png.read(data)
    from stegra.imaging.formats import pillow

    return pillow.read(pillow.identify(data), data)


def open_cover(
    source: ImageSource, format: str | None = None, strip_metadata: bool = False, may_decompress: bool = False
) -> Cover:
    """The cover, converted if it has to be or if `format` asks for it."""
    if format not in (None, *names.SUFFIXES):
        raise InputError(f"unknown format {format!r}", f"choose one of {', '.join(names.SUFFIXES)}")
    data = file_bytes(source)
    kind = kind_of(data)
    if not kind.rewritable or format not in (None, kind.format):
        return _converted(data, kind, format, strip_metadata, may_decompress)
    if strip_metadata:
        from stegra.imaging.metadata import stripping

        if kind.format not in ("jpeg", "png"):
            read(data, kind.format)  # refuses what Pillow would rescale
        data = stripping.stripped(data, kind.format)
    return Cover(read(data, kind.format))


def _converted(data: bytes, kind: Kind, format: str | None, strip_metadata: bool, may_decompress: bool) -> Cover:
    from stegra.imaging.formats import pillow
    from stegra.imaging.metadata import stripping

    opened = pillow.identify(data)
    pillow.check_still(opened)
    was = (
        "palette " if opened.mode in ("P", "PA") else "lossy " if kind.lossy and kind.format in ("webp", "tiff") else ""
    )
    was += kind.format.upper()
    if opened.mode == "1":
        raise ImageError("the image is black and white only, so any change would show", "use a photo")
    image = pillow.plain(pillow.upright(opened))
    if image.mode.endswith("A") and image.getchannel("A").getextrema() == (255, 255):
        image = image.convert(image.mode[:-1])
    opaque = not image.mode.endswith("A")
    format = format or ("jpeg" if kind.lossy and opaque else "png")
    if kind.lossy and opaque and format != "jpeg" and not may_decompress:
        raise OutputError(
            f"a {was} cover gives a JPEG, not a {format.upper()}: changes to decompressed pixels are easy to detect",
            "name the output .jpg",
        )
    if not opaque and format not in _WITH_ALPHA:
        raise OutputError(f"a {format.upper()} file would lose the cover's transparency", "name the output .png")
    image = stripping.bare(image) if strip_metadata else image
    depth = "" if format == "jpeg" else "8-bit grey " if image.mode.startswith("L") else "8-bit true-colour "
    note = f"the {was} cover was converted to {depth}{format.upper()}"
    return Cover(read(pillow.encode(image, format), format), (note,), image if format == "jpeg" else None)
