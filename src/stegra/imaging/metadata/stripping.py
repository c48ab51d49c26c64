"""Remove what tells where, when and with what a photo was taken. Keep what decides how it looks."""

import re

from stegra.imaging.formats import ifd
from stegra.imaging.formats.jpeg import structure
from stegra.imaging.formats.png import chunks
from stegra.imaging.metadata import exif

_JPEG_KEPT = {structure.APP0: b"JFIF\0", structure.APP0 + 2: b"ICC_PROFILE\0", structure.APP0 + 14: b"Adobe"}
_PNG_KEPT = {*chunks.COLOUR_SPACE, *b"IHDR PLTE IDAT IEND tRNS sBIT mDCV cLLI bKGD pHYs acTL".split()}
_TIFF_KEPT = ifd.SAMPLE_TAGS | ifd.GEOMETRY_TAGS | {ifd.ICC_PROFILE}
_WEBP_HAS_EXIF, _WEBP_HAS_XMP = 8, 4


def stripped(data: bytes, format: str) -> bytes:
    """Of a file of a rewritable kind."""
    if format == "tiff":
        return _tiff(data)
    if format == "ppm":
        header = re.match(rb"P.(?:(?:\s|#[^\r\n]*+)*+\d+){3}", data)
        return re.sub(rb"#[^\r\n]*[\r\n]", b"", header[0]) + data[header.end() :] if header else data
    if format == "bmp":
        return data
    orientation = exif.orientation(data)
    turn = exif.only_orientation(orientation) if orientation != 1 else b""
    return {"jpeg": _jpeg, "png": _png, "webp": _webp}[format](data, turn)


def _jpeg(data: bytes, turn: bytes) -> bytes:
    """What follows the first image goes too: gain maps, previews and videos carry metadata of their own."""
    pieces = [data[:2]]
    for segment in structure.segments(data):
        if turn and segment.marker != structure.APP0:
            pieces.append(structure.packed(structure.APP0 + 1, exif.HEADER + turn))
            turn = b""
        describes = segment.marker >> 4 == structure.APP0 >> 4 or segment.marker == structure.COM
        if not describes or (segment.marker in _JPEG_KEPT and segment.body.startswith(_JPEG_KEPT[segment.marker])):
            pieces.append(data[segment.start : segment.coded_end])
    return b"".join(pieces)


def _png(data: bytes, turn: bytes) -> bytes:
    pieces = [data[chunk.start : chunk.end] for chunk in chunks.chunks(data) if chunk.kind in _PNG_KEPT]
    if turn:
        pieces.insert(1, chunks.packed(b"eXIf", turn))
    return b"".join([chunks.SIGNATURE, *pieces])


def _webp(data: bytes, turn: bytes) -> bytes:
    from stegra.imaging.formats import webp

    def edit(chunk: webp.Chunk) -> webp.Chunk | None:
        if chunk.kind == b"VP8X":
            gone = _WEBP_HAS_XMP if turn else _WEBP_HAS_XMP | _WEBP_HAS_EXIF
            return webp.Chunk(chunk.kind, bytes([chunk.body[0] & ~gone]) + chunk.body[1:])
        if chunk.kind == b"EXIF" and turn:
            return webp.Chunk(chunk.kind, turn)
        return chunk if chunk.kind in (b"VP8L", b"ICCP") else None

    return webp.edited(data[: webp.end_of(data)], edit)


def _tiff(data: bytes) -> bytes:
    """All that the picture does not need becomes zeros, the remains of earlier edits too."""
    ifds = ifd.Ifds(bytearray(data))
    ifds.remove(ifds.first(), {field.tag for field in ifds.first().fields} - _TIFF_KEPT)
    first = ifds.first()
    needed = [slice(0, 2 * ifds.offset_size), slice(first.start, first.link + ifds.offset_size)]
    needed += [field.value for field in first.fields]
    needed += ifds.image_data(first, ifd.STRIPS, ifd.TILES)
    bare = bytearray(min(max(part.stop for part in needed), len(data)))
    for part in needed:
        bare[part] = ifds.data[part]
    return bytes(bare)
