"""Compress and decompress the strips or tiles of a TIFF file."""

import io
import struct
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image
from zlib_ng import zlib_ng

from stegra.errors import ImageError
from stegra.imaging.formats import deflate, ifd, pillow
from stegra.support.threads import parallel_map

NONE = 1
PACKBITS = 32773
DEFLATE = (8, 32946)
_BY_LIBTIFF = {5: "tiff_lzw", PACKBITS: "packbits", 34925: "lzma", 50000: "zstd"}
_BY_LIBTIFF |= dict.fromkeys(DEFLATE, "tiff_adobe_deflate")
SUPPORTED = (NONE, *_BY_LIBTIFF)

Compress = Callable[[Sequence[np.ndarray]], list[bytes]]
"""Strips, each uint8 [rows, bytes] -> their streams."""


def damaged(cause: str) -> ImageError:
    return ImageError(f"the TIFF is damaged: {cause}", "use an intact copy")


def decompressed(stream: bytes, scheme: int, shape: tuple[int, int]) -> np.ndarray:
    """One strip: uint8 [rows, bytes]."""
    size = shape[0] * shape[1]
    if scheme in DEFLATE:
        try:
            stream = zlib_ng.decompressobj().decompress(stream, size)
        except zlib_ng.error:  # type: ignore[misc]  # its stubs declare an instance
            raise damaged("its picture data is corrupt") from None
    elif scheme != NONE:
        stream = pillow.load(
            pillow.identify(_as_grey_tiff(stream, scheme, shape), ["TIFF"], is_picture=False)
        ).tobytes()
    if len(stream) < size:
        raise damaged("its picture data is cut short")
    return np.frombuffer(stream, np.uint8, size).reshape(shape)


def usual(scheme: int) -> Compress:
    """The way of Pillow's libtiff."""
    if scheme == NONE:
        return lambda strips: [strip.tobytes() for strip in strips]
    return lambda strips: parallel_map(lambda strip: _by_libtiff(strip, scheme), strips)


def imitated(scheme: int, strips: Sequence[np.ndarray], streams: Sequence[bytes]) -> Compress | None:
    """The way of compressing that gives these streams of these strips, if we know it."""
    compress = usual(scheme)
    first_then_the_rest = (slice(1), slice(1, None))  # another writer nearly always shows in the first strip
    if scheme == NONE or all(compress(strips[part]) == list(streams[part]) for part in first_then_the_rest):
        return compress
    if scheme not in DEFLATE:
        return None
    candidates: list[deflate.Compressor] = [
        *deflate.zlib_candidates(streams[0], strips[0].size),
        *deflate.zlib_candidates(streams[0], strips[0].size, by_row=False),
        *deflate.libdeflate_candidates(streams[0]),
    ]
    found = deflate.Search(candidates, list(zip(map(list, strips), streams, strict=True))).confirmed()
    return _by(found) if found else None


def _by(compressor: deflate.Compressor) -> Compress:
    return lambda strips: parallel_map(compressor.compress, map(list, strips))


def _by_libtiff(strip: np.ndarray, scheme: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(strip).save(file, "tiff", compression=_BY_LIBTIFF[scheme], strip_size=strip.size)
    written = ifd.Ifds(file.getvalue())
    start, length = (int(written.numbers(written.first(), tag)[0]) for tag in ifd.STRIPS)
    return bytes(written.data[start : start + length])


def _as_grey_tiff(stream: bytes, scheme: int, shape: tuple[int, int]) -> bytes:
    """A file in which each byte of the strip is a pixel, since Pillow reaches libtiff's codecs only through files."""
    fields = {ifd.WIDTH: shape[1], ifd.HEIGHT: shape[0], ifd.BITS: 8, ifd.COMPRESSION: scheme, ifd.PHOTOMETRIC: 1}
    fields |= {ifd.STRIP_OFFSETS: 8, ifd.STRIP_ROWS: shape[0], ifd.STRIP_LENGTHS: len(stream)}
    entries = [struct.pack("<HHII", tag, 4, 1, value) for tag, value in fields.items()]
    return b"".join([b"II*\0", struct.pack("<I", 8 + len(stream)), stream, struct.pack("<H", 8), *entries, bytes(4)])
