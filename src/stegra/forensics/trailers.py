"""Data after an image's end. Cameras and phones put much there, so each known kind is walked over."""

import re
from contextlib import suppress

from stegra.errors import StegoError
from stegra.imaging import files
from stegra.imaging.formats import ifd, pillow, png, webp
from stegra.imaging.formats.jpeg import multipicture, structure
from stegra.imaging.metadata import exif

_PADDING = b"\0\xff\r\n "
_LEAST = 4  # bytes
_MOST_PARTS = 64
_BOX_TYPE = re.compile(rb"ftyp|moov|mdat|free|skip|wide|uuid|meta|moof|mfra|udta|mpvd|sefd")
_SELF_DESCRIBING = re.compile(
    rb"(?:AXS[!*].{8}|CANON OPTIONAL DATA\0.{40,44}|cbipcbbl|\xa1\xb2\xc3\xd4|~\0\x04\0zmie.{14,18})\Z", re.DOTALL
)
"""How the trailers of AFCP, Canon's editor, Photo Mechanic, FotoStation and MIE end."""


def unexplained(data: bytes) -> int:
    """How many bytes follow the image that are neither padding nor anything known."""
    rest = data[_end(data) :]
    return len(rest.rstrip(_PADDING)) if len(rest.strip(_PADDING)) >= _LEAST else 0


def _end(data: bytes) -> int:
    if data.startswith(files.JPEG_SIGNATURE):
        return _end_of_jpeg_parts(data)
    if data.startswith(png.SIGNATURE):
        return _end_of_samsung_part(data, max(chunk.end for chunk in png.chunks.chunks(data)))
    if data.startswith(b"RIFF"):
        return webp.end_of(data)
    if data.startswith(files.TIFF_SIGNATURES):
        return _end_of_tiff(data)
    if data[4:8] == b"ftyp":
        return _end_of_boxes(data, 0)
    if data.startswith(b"GIF"):
        return _end_of_gif(data)
    return _end_of_uncompressed(data)


def _end_of_jpeg_parts(data: bytes) -> int:
    """After the picture may come previews, depth and gain maps, a video and a maker's own records."""
    if _SELF_DESCRIBING.search(data[-80:]):
        return len(data)
    segments = list(structure.segments(data))
    header = data[: segments[-1].start][:300_000]
    has_maker_note = _has_maker_note(data)
    may_have_images = has_maker_note or any(map(multipicture.is_index, segments)) or b"Container" in header
    may_have_video = has_maker_note or re.search(rb"MotionPhoto|MicroVideo|Container", header) is not None
    end = segments[-1].coded_end
    for _ in range(_MOST_PARTS):
        if (samsung := _end_of_samsung_part(data, end)) > end:
            return samsung
        # Some cameras leave stale bytes before a preview.
        image = data.find(files.JPEG_SIGNATURE, end, end + 65536) if may_have_images else -1
        video = data.find(b"ftyp", end, end + 64) - 4 if may_have_video else -1
        if video >= end:
            end = _end_of_boxes(data, video)
        elif image >= 0 and (length := _length_of_jpeg(data[image:])):
            end = image + length
        else:
            break
    return end


def _has_maker_note(data: bytes) -> bool:
    with suppress(ifd.MalformedError):
        return any(directory.get(ifd.MAKER_NOTE) for directory in ifd.Ifds(exif.found(data)).directories())
    return False


def _length_of_jpeg(data: bytes) -> int:
    with suppress(StegoError):
        segments = list(structure.segments(data))
        if segments and segments[-1].marker == structure.EOI and any(one.marker == structure.SOS for one in segments):
            return segments[-1].end
    return 0


def _end_of_samsung_part(data: bytes, start: int) -> int:
    """Samsung's records end in a directory from "SEFH" to its own length and "SEFT"."""
    last = data.rfind(b"SEFT", start)
    directory = last - 4 - int.from_bytes(data[last - 4 : last], "little")
    return last + 4 if start <= directory < last and data.startswith(b"SEFH", directory) else start


def _end_of_boxes(data: bytes, position: int) -> int:
    """Of a HEIC, AVIF or MP4 file."""
    while _BOX_TYPE.fullmatch(data, position + 4, position + 8):
        size = int.from_bytes(data[position : position + 4])
        if size == 1:
            size = int.from_bytes(data[position + 8 : position + 16])
        if size < 8:  # it runs to the end of the file
            return len(data)
        position += size
    return position


def _end_of_tiff(data: bytes) -> int:
    ifds = ifd.Ifds(data)
    ends = []
    for directory in ifds.directories():
        ends += [directory.link + ifds.offset_size, *(field.value.stop for field in directory.fields)]
        ends += [part.stop for part in ifds.image_data(directory, ifd.STRIPS, ifd.TILES, ifd.THUMBNAIL)]
    return max(ends, default=len(data))


def _end_of_gif(data: bytes) -> int:
    def after_palette(position: int, flags: int) -> int:
        return position + 3 * 2 ** ((flags & 7) + 1) if flags & 0x80 else position

    with suppress(IndexError):
        position = after_palette(13, data[10])
        while data[position] in b",!":
            position = (
                after_palette(position + 10, data[position + 9]) + 1 if data[position] == ord(",") else position + 2
            )
            while data[position]:
                position += 1 + data[position]
            position += 1
        return position + 1
    return len(data)


def _end_of_uncompressed(data: bytes) -> int:
    if data.startswith(b"BM"):
        return int.from_bytes(data[2:6], "little") or len(data)
    image = pillow.identify(data)
    if not data.startswith((b"P5", b"P6")):
        return len(data)
    tile = image.tile[0]  # type: ignore[attr-defined]
    is_deep = image.mode.startswith("I") or (isinstance(tile.args, tuple) and tile.args[-1] > 255)
    return tile.offset + image.width * image.height * len(image.getbands()) * (2 if is_deep else 1)
