"""Write a picture in a format. It keeps its look and its tags, or is refused."""

from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from stegra.errors import ImageError, OutputError
from stegra.imaging import files, view
from stegra.imaging.formats import pillow, png, tiff
from stegra.imaging.formats.bitmap import Draft
from stegra.imaging.formats.png import chunks
from stegra.imaging.metadata import exif
from stegra.imaging.metadata.tags import Tags
from stegra.imaging.picture import Picture

JPEG_OPTIONS = {"quality": 92, "subsampling": 0}
"""What ImageMagick, the commonest converter, writes by default. It optimises its Huffman tables too."""

SUBSAMPLING = {(1, 1): 0, (1, 2): 1, (2, 2): 2}
"""Pillow's number for each pair of factors, down and across."""

_WITH_ALPHA = ("png", "tiff", "webp")
_WITHOUT_TAGS = ("bmp", "ppm")
_NO_TAGS = Tags()


def fitted(picture: Picture, format: str) -> Picture:
    """With the channels, the depth and the colour space that the format can hold."""
    if picture.is_opaque:
        picture = picture.without_alpha()
    elif format not in _WITH_ALPHA:
        raise OutputError(f"a {format.upper()} file would lose the image's transparency", "name the output .png")
    needs_srgb = format in _WITHOUT_TAGS and picture.profile
    holds_16_bits = (
        format == "png" or (format == "ppm" and not needs_srgb) or (format == "tiff" and picture.samples.shape[2] == 1)
    )
    if not holds_16_bits:
        if picture.is_deep and format != "jpeg":
            raise OutputError(f"a {format.upper()} file would lose 8 of the image's 16 bits", "name the output .png")
        picture = picture.in_8_bits()
    if needs_srgb:
        picture = picture.in_srgb()
    return picture.in_rgb() if format == "webp" else picture


def written(picture: Picture, format: str, tags: Tags = _NO_TAGS, **options: Any) -> bytes:
    """Of a picture that is `fitted` to the format. A PNG or a WebP file is a `Draft`."""
    if (format in _WITHOUT_TAGS and tags.has_description()) or (format == "webp" and tags.iptc):
        raise OutputError(
            f"a {format.upper()} file would lose the image's tags", "name the output .png, or pass --strip-metadata"
        )
    if format == "png":
        return png.draft(picture.samples, tags.png_chunks(picture.profile))
    if format == "ppm":
        stored = picture.samples.astype(picture.samples.dtype.newbyteorder(">"))
        header = (5 if picture.is_grey else 6, *picture.size, np.iinfo(stored.dtype).max)
        return b"P%d\n%d %d\n%d\n" % header + stored.tobytes()
    image = Image.fromarray(picture.samples[..., 0]) if picture.samples.dtype == np.uint16 else picture.image()
    if format == "webp":
        return Draft(encoded(image, picture.profile, format, tags, lossless=True, exact=True, method=0, quality=0))
    return encoded(image, picture.profile, format, tags, **(JPEG_OPTIONS | options if format == "jpeg" else options))


def encoded(image: Image.Image, profile: bytes, format: str, tags: Tags, **options: Any) -> bytes:
    """By Pillow, with these options alone."""
    return pillow.encode(image, format, icc_profile=profile, **tags.pillow_options(format), **options)


def finished(picture: Picture, format: str, tags: Tags = _NO_TAGS) -> bytes:
    """A file for a user to keep."""
    return files.finished(written(fitted(picture, format), format, tags))


def opened(data: bytes) -> tuple[Picture, Tags]:
    """A still image's upright picture, and its tags to match."""
    if data.startswith(files.TIFF_SIGNATURES) and tiff.is_supported(data) and tiff.read(data).has_unknown_channels:
        raise ImageError(
            "the TIFF has a channel that is neither colour nor alpha, and a conversion would lose it",
            "name the output .tif",
        )
    tags = Tags.of(data)
    if data.startswith(chunks.SIGNATURE):
        own = [bytes(chunk) for chunk in chunks.chunks(data) if chunk.kind in chunks.COLOUR_SPACE]
        tags = replace(tags, png_colour_space=tuple(own))
    return view.shown(data), tags if exif.orientation(data) == 1 else tags.upright()
