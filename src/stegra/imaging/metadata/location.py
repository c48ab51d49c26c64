"""Remove where a photo was taken, and nothing else.

As on a phone, the position is overwritten where it lies. Nothing moves, so the offsets by which maker notes, previews,
gain maps and videos are found stay right.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from stegra.imaging.formats import ifd
from stegra.imaging.formats.png import chunks
from stegra.imaging.metadata import exif, iptc, xmp

_GPS_TAGS = range(32)
_GPS_PLACES = (2, 4, 6, 20, 22, 28)  # latitude, longitude, altitude, the destination's two, and the area's name
_XMP_NAMES = (
    rb"(?i:gps\w*|\w*(?:latitude|longt?itude|altitude)|LRFTarget(?:Lat|Lon|AbsAlt))"
    rb"|City|State|ProvinceState|Country(?:Code|Name)?|Sublocation|WorldRegion|[lL]ocation(?:Created|Shown|Name)?"
    rb"|shotLocation|coverage"
)
_IPTC_DATASETS = {26, 27, 90, 92, 95, 100, 101}  # the location's code and name, city, place, state and country
_PNG_KEYWORDS = re.compile(rb"(?:[\w.-]+:)*(?:%s)" % _XMP_NAMES)
_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_JPEG_BLOCKS = re.compile(
    rb"\xff[\xe1\xed](..)(%s)"
    % b"|".join(map(re.escape, [exif.HEADER, xmp.JPEG_HEADER, _EXTENDED_XMP, iptc.JPEG_HEADER])),
    re.DOTALL,
)
_VIDEO_BOXES = re.compile(rb"\0\0\0([\x08-\xff])(?:\xa9xyz|loci)")
_VIDEO_POSITION = re.compile(rb"[+-]\d\d\.\d+[+-]\d\d\d\.\d+(?:[+-][\d.]+)?(?:CRS\w+)?/")  # ISO 6709


def removed(data: bytes, format: str) -> bytes:
    if format == "png":
        return chunks.edited(data, _png_chunk)
    if format == "webp":
        from stegra.imaging.formats import webp

        scrubbers = {b"EXIF": _exif, b"XMP ": _xmp}
        new = webp.edited(data, lambda chunk: webp.Chunk(chunk.kind, _scrubbed(chunk.body, scrubbers.get(chunk.kind))))
        return data if list(webp.chunks(new)) == list(webp.chunks(data)) else new
    return _scrubbed(data, {"jpeg": _jpeg, "tiff": _exif}.get(format))


def _scrubbed(data: bytes, scrub: Callable[[memoryview], None] | None) -> bytes:
    if scrub is None:
        return data
    copy = bytearray(data)
    scrub(memoryview(copy))
    return data if copy == data else bytes(copy)


def _jpeg(file: memoryview) -> None:
    """Thumbnails, previews and gain maps are JPEGs too, so blocks are looked for all through the file."""
    resources: list[memoryview] = []
    extensions: dict[bytes, dict[int, memoryview]] = defaultdict(dict)
    for found in list(_JPEG_BLOCKS.finditer(file)):
        block = file[found.end() : found.start(1) + int.from_bytes(found[1])]
        if found[2] == exif.HEADER:
            _exif(block)
        elif found[2] == xmp.JPEG_HEADER:
            _xmp(block)
        elif found[2] == iptc.JPEG_HEADER:
            resources.append(block)
        else:
            extensions[bytes(block[:32])][int.from_bytes(block[36:40])] = block[40:]
    _in_parts(resources, _photoshop)
    for digest, parts in extensions.items():
        if packet := _in_parts([parts[offset] for offset in sorted(parts)], _xmp):
            new_digest = hashlib.md5(packet, usedforsecurity=False).hexdigest().upper().encode()
            for found in re.finditer(re.escape(digest), file):
                file[found.start() : found.end()] = new_digest
    if video := re.search(rb"ftyp", file):
        _video(file[video.start() :])


def _in_parts(parts: list[memoryview], scrub: Callable[[memoryview], None]) -> bytes | None:
    """Scrub a block that is spread over several segments. Gives it if it has changed."""
    whole = b"".join(parts)
    scrubbed = _scrubbed(whole, scrub)
    position = 0
    for part in parts:
        part[:] = scrubbed[position : position + len(part)]
        position += len(part)
    return scrubbed if scrubbed != whole else None


def _video(video: memoryview) -> None:
    """A motion photo's."""
    for found in list(_VIDEO_BOXES.finditer(video)):
        box = video[found.start() + 4 : found.start() + found[1][0]]
        box[:] = b"free".ljust(len(box), b"\0")
    for found in list(_VIDEO_POSITION.finditer(video)):
        video[found.start() : found.end()] = bytes(found.end() - found.start())


def _exif(block: memoryview) -> None:
    """Or a whole TIFF file."""
    with suppress(ifd.MalformedError):
        ifds = ifd.Ifds(block[len(exif.HEADER) :] if block[: len(exif.HEADER)] == exif.HEADER else block)
        for directory in list(ifds.directories()):
            for tag, scrub in ((ifd.XMP, _xmp), (ifd.IPTC, _iptc), (ifd.PHOTOSHOP, _photoshop)):
                if field := directory.get(tag):
                    scrub(ifds.data[field.value])
            with suppress(ifd.MalformedError):
                _gps(ifds, directory)


def _gps(ifds: ifd.Ifds, parent: ifd.Directory) -> None:
    """Cameras without a receiver write a GPS directory that names no place. That is left alone."""
    for start in ifds.numbers(parent, ifd.GPS).tolist()[:1]:
        gps = ifds.directory(start)
        if any(any(ifds.data[field.value]) for field in gps.fields if field.tag in _GPS_PLACES):
            ifds.erase(ifd.Directory(gps.start, gps.link, [field for field in gps.fields if field.tag in _GPS_TAGS]))
            ifds.remove(parent, {ifd.GPS})


def _xmp(packet: memoryview) -> None:
    packet[:] = xmp.without(bytes(packet), _XMP_NAMES)


def _iptc(block: memoryview) -> None:
    if block[:4] == b"8BIM":  # some programs store a whole resource here
        _photoshop(block)
    else:
        block[:] = iptc.without(bytes(block), _IPTC_DATASETS)


def _photoshop(block: memoryview) -> None:
    for number, content in iptc.resources(block):
        if number == iptc.IPTC_RESOURCE:
            block[content] = iptc.without(bytes(block[content]), _IPTC_DATASETS)
        elif number == iptc.XMP_RESOURCE:
            _xmp(block[content])
        elif number == iptc.EXIF_RESOURCE and b"8BIM" not in bytes(block[content]):
            _exif(block[content])


def _png_chunk(chunk: chunks.Chunk) -> bytes | None:
    if chunk.kind in (b"eXIf", b"exIf"):
        block = _scrubbed(bytes(chunk.body), _exif)
        return chunks.packed(chunk.kind, block) if block != chunk.body else None
    if chunk.kind not in chunks.TEXTS:
        return None
    text = chunks.Text.of(chunk)
    if _PNG_KEYWORDS.fullmatch(text.keyword):  # ImageMagick repeats each EXIF tag as a text
        return b""
    if text.profile_name:
        scrubbers = {b"exif": _exif, b"app1": _exif, b"xmp": _xmp, b"iptc": _iptc, b"8bim": _photoshop}
        profile = _scrubbed(text.profile, scrubbers.get(text.profile_name))
        if profile == text.profile:
            return None
        return text.with_content(chunks.raw_profile(text.content.split()[0], profile))
    content = _scrubbed(text.content, _xmp if text.keyword == xmp.PNG_KEYWORD else None)
    return text.with_content(content) if content != text.content else None
