"""Remove a C2PA manifest. It signs the image data, so it would prove that a stego image was altered."""

from stegra.imaging.formats import ifd
from stegra.imaging.formats.jpeg import edits, structure
from stegra.imaging.formats.png import chunks
from stegra.imaging.metadata import xmp

_XMP_POINTER = b"provenance"  # dcterms:provenance names the manifest, which may lie on a server


def removed(data: bytes, format: str) -> bytes:
    if format == "jpeg":
        return _from_jpeg(data)
    if format == "png":
        return chunks.edited(data, _png_chunk)
    if format == "tiff":
        return _from_tiff(data)
    if format == "webp" and (b"C2PA" in data or _XMP_POINTER in data):
        from stegra.imaging.formats import webp

        def edit(chunk: webp.Chunk) -> webp.Chunk | None:
            if chunk.kind == b"XMP ":
                return webp.Chunk(chunk.kind, without_pointer(chunk.body))
            return None if chunk.kind == b"C2PA" else chunk

        return webp.edited(data, edit)
    return data


def without_pointer(packet: bytes) -> bytes:
    return xmp.without(packet, _XMP_POINTER) if _XMP_POINTER in packet else packet


def _from_jpeg(data: bytes) -> bytes:
    """A manifest is a JUMBF box, spread over APP11 segments that share a number."""
    segments = list(structure.header_segments(data))
    boxes = [one for one in segments if one.marker == structure.APP0 + 11 and one.body.startswith(b"JP")]
    numbers = {box.body[2:4] for box in boxes if b"c2pa" in box.body[:64]}
    changes = [edits.Edit(box.start, box.end, b"") for box in boxes if box.body[2:4] in numbers]
    for segment in segments:
        if segment.body.startswith(xmp.JPEG_HEADER) and _XMP_POINTER in segment.body:
            changes.append(edits.with_body(segment, without_pointer(segment.body)))
    return edits.applied(data, segments, changes) if changes else data


def _png_chunk(chunk: chunks.Chunk) -> bytes | None:
    if chunk.kind in chunks.TEXTS:
        text = chunks.Text.of(chunk)
        if text.keyword == xmp.PNG_KEYWORD and _XMP_POINTER in text.content:
            return text.with_content(without_pointer(text.content))
    return b"" if chunk.kind == b"caBX" else None


def _from_tiff(data: bytes) -> bytes:
    file = bytearray(data)
    ifds = ifd.Ifds(file)
    for directory in list(ifds.directories()):
        if packet := directory.get(ifd.XMP):
            ifds.data[packet.value] = without_pointer(bytes(ifds.data[packet.value]))
        ifds.remove(directory, {ifd.C2PA})
    return data if file == data else bytes(file)
