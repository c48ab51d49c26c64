"""A file's bytes as whole numbers. The content decides the format, and never the file's name."""

from dataclasses import dataclass

from stegra.imaging.formats import png
from stegra.imaging.formats.bitmap import Bitmap, Draft
from stegra.imaging.formats.jpeg import Jpeg

ImageFile = Jpeg | Bitmap

JPEG_SIGNATURE = b"\xff\xd8\xff"
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


@dataclass(frozen=True)
class FileKind:
    format: str
    is_lossy: bool = False
    is_rewritable: bool = False
    """Whether it can be read as whole numbers, and written back in its own format."""
    has_palette: bool = False

    def __str__(self) -> str:
        if self.has_palette:
            return f"palette {self.format.upper()}"
        if self.is_lossy and self.format in ("webp", "tiff"):
            return f"lossy {self.format.upper()}"
        return self.format.upper()


JPEG = FileKind("jpeg", is_lossy=True, is_rewritable=True)
PNG = FileKind("png", is_rewritable=True)


def kind_of(data: bytes) -> FileKind:
    """Of a still image. The commonest kinds are told without importing Pillow."""
    if data.startswith(JPEG_SIGNATURE):
        return JPEG
    if data.startswith(png.SIGNATURE) and not png.has_palette(data):
        return PNG
    from stegra.imaging.formats import pillow, tiff, uncompressed, webp

    if data.startswith(TIFF_SIGNATURES) and tiff.is_supported(data) and not tiff.has_pages(data):
        return FileKind("tiff", is_rewritable=True)
    image = pillow.identify(data)
    format = str(image.format).lower()
    pillow.check_still(image)
    if image.mode in ("P", "PA"):
        return FileKind(format, has_palette=True)
    if format == "webp":
        return FileKind(format, is_lossy=not webp.is_lossless(data), is_rewritable=webp.is_lossless(data))
    if format in ("bmp", "ppm"):
        return FileKind(format, is_rewritable=uncompressed.is_supported(image, data))
    return FileKind(format, is_lossy=format in ("heif", "avif") or "jpeg" in str(image.info.get("compression")))


def read(data: bytes, format: str, as_is: bool = False) -> ImageFile:
    """A file of a rewritable kind. With `as_is`, it keeps its form even if its writer cannot be imitated."""
    return Jpeg(data) if format == "jpeg" else read_bitmap(data, format, as_is)


def read_bitmap(data: bytes, format: str, as_is: bool = False) -> Bitmap:
    if format == "png":
        return png.read(data, as_is)
    from stegra.imaging.formats import pillow, tiff, uncompressed, webp

    if format == "tiff":
        return tiff.read(data, as_is)
    return (webp if format == "webp" else uncompressed).read(pillow.identify(data), data)


def finished(data: bytes) -> bytes:
    """A `Draft` as a common writer would have made it. Any other file stays as it is."""
    if not isinstance(data, Draft):
        return data
    bitmap = read_bitmap(data, kind_of(data).format)
    return bitmap.write(bitmap.samples)
