"""EXIF data: where a file keeps it, and changes that spare its other tags."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from stegra.imaging import files
from stegra.imaging.formats import ifd
from stegra.imaging.formats.jpeg import structure
from stegra.imaging.formats.png import chunks

if TYPE_CHECKING:
    from PIL import Image

HEADER = b"Exif\0\0"


def found(data: bytes) -> bytes:
    """A file's EXIF data, without its header. A TIFF file is its own."""
    if data.startswith(files.TIFF_SIGNATURES):
        return data
    if data.startswith(files.JPEG_SIGNATURE):
        blocks = (one.body for one in structure.header_segments(data) if one.body.startswith(HEADER))
        return next(blocks, b"").removeprefix(HEADER)
    if data.startswith(chunks.SIGNATURE):
        return next(filter(None, map(_in_chunk, chunks.chunks(data))), b"").removeprefix(HEADER)
    from stegra.imaging.formats import pillow

    return (pillow.identify(data).info.get("exif") or b"").removeprefix(HEADER)


def orientation(data: bytes) -> int:
    """Of a file. Viewers ignore EXIF data that they cannot parse."""
    try:
        ifds = ifd.Ifds(found(data))
        value = next(iter(ifds.numbers(ifds.first(), ifd.ORIENTATION).tolist()), 1)
    except ifd.MalformedError:
        return 1
    return value if 1 <= value <= 8 else 1


def only_orientation(value: int) -> bytes:
    """EXIF data, without its header, that says nothing else."""
    return b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01" + value.to_bytes(2) + bytes(6)


def editable(block: bytes) -> "Image.Exif":
    """Pillow reads text as Latin-1 and writes it as ASCII, so text is handed to it as the bytes that it was."""
    from PIL import Image

    tags = Image.Exif()
    tags.load(block)
    return verbatim(tags)


def verbatim(tags: "Image.Exif") -> "Image.Exif":
    for directory in [tags, *(tags.get_ifd(tag) for tag in (ifd.EXIF, ifd.GPS) if tag in tags)]:
        for tag, value in list(directory.items()):
            if isinstance(value, str):
                directory[tag] = value.encode("latin-1", "replace")
    return tags


def remove(tags: "Image.Exif", unwanted: Iterable[int]) -> None:
    for tag in unwanted:
        tags.pop(tag, None)
        if ifd.EXIF in tags:
            tags.get_ifd(ifd.EXIF).pop(tag, None)


def _in_chunk(chunk: chunks.Chunk) -> bytes:
    if chunk.kind in chunks.TEXTS and (text := chunks.Text.of(chunk)).profile_name in (b"exif", b"app1"):
        return text.profile
    return bytes(chunk.body) if chunk.kind == b"eXIf" else b""
