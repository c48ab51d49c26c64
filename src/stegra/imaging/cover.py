"""Open an image for hiding: as it is if it can be rewritten, and else converted."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from stegra.errors import ImageError, InputError, OutputError
from stegra.imaging import files, names
from stegra.imaging.files import FileKind, ImageFile
from stegra.imaging.formats.jpeg import Jpeg
from stegra.imaging.metadata import location, provenance, stripping

if TYPE_CHECKING:
    from stegra.imaging.metadata.tags import Tags
    from stegra.imaging.picture import Picture

LOCATION_NOTE = "the cover's location was removed; --keep-location keeps it"

_WRITTEN_BY_CAMERAS = ("heif", "jpeg")


@dataclass(frozen=True)
class CoverOptions:
    format: str | None = None
    """Of the stego image, if it is not to be the cover's own."""
    strip_metadata: bool = False
    keep_location: bool = False
    allow_detectable: bool = False

    def __post_init__(self) -> None:
        if self.format not in (None, *names.SUFFIXES):
            raise InputError(f"unknown format {self.format!r}", f"choose one of {', '.join(names.SUFFIXES)}")
        if self.strip_metadata and self.keep_location:
            raise InputError("--strip-metadata removes the location that --keep-location keeps", "leave one out")


@dataclass(frozen=True)
class Cover:
    file: ImageFile
    was: FileKind
    """The kind of file that it was made from."""
    notes: tuple[str, ...] = ()
    """What was done to the image before hiding, for the user."""
    is_unvetted: bool = False
    """Whether the user wants it as it is, however flat and whatever its history."""

    def noting(self, *notes: str) -> "Cover":
        return replace(self, notes=(*notes, *self.notes))

    def notes_once_written(self) -> tuple[str, ...]:
        return (*self.notes, *self.file.notes())


def open_cover(data: bytes, options: CoverOptions, may_decompress: bool = False) -> Cover:
    kind = files.kind_of(data)
    if kind.is_rewritable and options.format in (None, kind.format):
        return _cleaned(data, kind.format, kind, options)
    from stegra.imaging import conversion

    picture, tags = conversion.opened(data)
    _check_convertible(data, kind, picture)
    format = options.format or _usual_format(kind, picture)
    if kind.is_lossy and picture.is_opaque and format != "jpeg" and not may_decompress:
        raise OutputError(
            f"a {kind} cover gives a JPEG, not a {format.upper()}: changes to decompressed pixels are easy to detect",
            "name the output .jpg",
        )
    cover = converted(picture, tags, kind, replace(options, format=format))
    return cover.noting(f"the {kind} cover was converted to {_described(cover.file)}")


def converted(picture: "Picture", tags: "Tags", was: FileKind, options: CoverOptions, **jpeg_options: Any) -> Cover:
    """A cover of `options.format` that shows this picture. A JPEG keeps the picture as its side information."""
    from stegra.imaging import conversion

    format = options.format
    assert format
    picture = conversion.fitted(picture, format)
    cover = rewritten(lambda tags: conversion.written(picture, format, tags, **jpeg_options), tags, was, options)
    if isinstance(cover.file, Jpeg):
        cover.file.precover = picture.samples
        cover.file.optimises = True  # Pillow's own optimising runs out of buffer on noisy pictures
    return cover


def rewritten(write: Callable[["Tags"], bytes], tags: "Tags", was: FileKind, options: CoverOptions) -> Cover:
    """The cover that `write` makes, given those of the old file's tags that may stay."""
    assert options.format
    notes = []
    if options.strip_metadata:
        tags = tags.bare()
    elif options.format == "jpeg" and was.format in _WRITTEN_BY_CAMERAS and not options.allow_detectable:
        if tags.has_camera_name():
            notes.append("the camera's name was removed, since the new file does not look like its work")
        tags = tags.without_camera()
    return _cleaned(write(tags), options.format, was, options).noting(*notes)


def _cleaned(data: bytes, format: str, was: FileKind, options: CoverOptions) -> Cover:
    notes = []
    cleaned = provenance.removed(data, format)
    # A PNG may not keep a manifest once its data has changed, and a manifest may repeat the photo's position.
    holds_location = cleaned != data and cleaned.count(b"GPS") < data.count(b"GPS") and not options.keep_location
    if options.allow_detectable and format != "png" and not holds_location:
        cleaned = data
    elif cleaned != data:
        notes.append("the cover's C2PA manifest was removed, since it would prove that the image was altered")
    if options.strip_metadata:
        cleaned = stripping.stripped(cleaned, format)
    elif not options.keep_location:
        located = cleaned
        cleaned = location.removed(located, format)
        if cleaned != located:
            notes.append(LOCATION_NOTE)
    as_given = data if cleaned == data else type(data)(cleaned)  # a draft stays a draft
    return Cover(files.read(as_given, format, options.allow_detectable), was, tuple(notes), options.allow_detectable)


def _check_convertible(data: bytes, kind: FileKind, picture: "Picture") -> None:
    from stegra.imaging.formats import pillow

    if kind.format == "tiff" and kind.is_rewritable:
        return
    image = pillow.identify(data)
    pillow.check_still(image)
    if image.mode == "1":
        raise ImageError("the image is black and white only, so any change would show", "use a photo")
    if not picture.is_whole and kind.format in ("tiff", "ppm") and not kind.is_lossy:
        raise ImageError(
            f"this {kind} file's samples cannot be rewritten without loss",
            "save it as a PNG, which may have 8 or 16 bits a sample",
        )


def _usual_format(kind: FileKind, picture: "Picture") -> str:
    if kind.is_lossy and picture.is_opaque:
        return "jpeg"
    is_writable = kind.format in names.SUFFIXES and not kind.is_lossy and not kind.has_palette
    return kind.format if is_writable else "png"


def _described(file: ImageFile) -> str:
    if isinstance(file, Jpeg):
        return "JPEG"
    colours = "grey" if file.colour_channels == 1 else "true-colour"
    return f"{8 * file.samples.itemsize}-bit {colours} {file.format.upper()}"
