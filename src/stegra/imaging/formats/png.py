"""A PNG file as its samples. Writing it back replaces the IDAT data alone, and keeps each row's filter."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy import uint64 as u  # an unsigned index needs no check for negatives
from zlib_ng import zlib_ng as zlib

from stegra import limits
from stegra.errors import ImageError
from stegra.imaging.formats.bitmap import Bitmap
from stegra.support.compiling import inline, kernel
from stegra.support.threads import parallel_map

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PALETTE = 3
_CHANNELS = {0: 1, 2: 3, 4: 2, 6: 4}
_ADAM7 = ((0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1))
_PIECE = 1 << 22  # bytes that one thread compresses at a time
_WINDOW = 1 << 15


def _damaged(cause: str) -> ImageError:
    return ImageError(f"the PNG is damaged: {cause}", "use an intact copy")


@dataclass(frozen=True)
class Chunk:
    kind: bytes
    start: int
    body: memoryview

    @property
    def end(self) -> int:
        return self.start + 12 + len(self.body)


def chunks(data: bytes) -> Iterator[Chunk]:
    """The chunks up to IEND, or to the end of a file that lacks it."""
    position, count = len(SIGNATURE), 0
    while position + 12 <= len(data):
        limits.check(count := count + 1, limits.PNG_CHUNKS, "the PNG has {} chunks", "save it again")
        length, kind = struct.unpack_from(">I4s", data, position)
        if position + 12 + length > len(data):
            raise _damaged("it is cut short")
        chunk = Chunk(kind, position, memoryview(data)[position + 8 : position + 8 + length])
        yield chunk
        if kind == b"IEND":
            return
        position = chunk.end


def chunk_bytes(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I4s", len(body), kind) + body + struct.pack(">I", zlib.crc32(body, zlib.crc32(kind)))


def has_palette(data: bytes) -> bool:
    return data.startswith(SIGNATURE) and data[25:26] == bytes([_PALETTE])


def read(data: bytes) -> Bitmap:
    listed = list(chunks(data))
    if not listed or listed[0].kind != b"IHDR" or len(listed[0].body) != 13:
        raise _damaged("it has no header")
    width, height, depth, colour_type, _, _, interlaced = struct.unpack(">IIBBBBB", listed[0].body)
    limits.check_dimensions(width, height)
    if any(chunk.kind == b"acTL" for chunk in listed):
        raise ImageError("the PNG is an animation", "save one frame as a still image")
    if colour_type == 0 and depth in (1, 2, 4):
        raise ImageError(
            f"the PNG has only {1 << depth} grey levels, so any change would show", "use a photo with 8 bits a sample"
        )
    if colour_type not in _CHANNELS or depth not in (8, 16) or not width * height or interlaced > 1:
        raise _damaged("its header is invalid")
    picture = [chunk for chunk in listed if chunk.kind == b"IDAT"]
    if not picture or picture[-1].end - picture[0].start != sum(chunk.end - chunk.start for chunk in picture):
        raise _damaged("its picture data is missing or scattered")

    channels = _CHANNELS[colour_type]
    layout = _Layout(height, width, channels * depth // 8, _ADAM7 if interlaced else ((0, 0, 1, 1),))
    pixels, filters = layout.unfilter(_inflate(b"".join(chunk.body for chunk in picture), layout.size()))
    stored = np.dtype(f">u{depth // 8}")
    clear = next((c.body for c in listed if c.kind == b"tRNS" and len(c.body) == 2 * channels and channels % 2), None)

    def write(samples: np.ndarray) -> bytes:
        stream = _deflate(layout.filter(np.ascontiguousarray(samples, stored).view(np.uint8), filters))
        step = max(len(chunk.body) for chunk in picture) if len(picture) > 1 else 1 << 30
        new = [chunk_bytes(b"IDAT", stream[start : start + step]) for start in range(0, len(stream), step)]
        return b"".join([data[: picture[0].start], *new, data[picture[-1].end :]])

    samples = pixels.view(stored).astype(stored.newbyteorder("="), copy=False)
    clear_colour = struct.unpack(f">{channels}H", clear) if clear else None
    return Bitmap("png", data, samples, channels % 2 == 0, write, clear_colour)


def _inflate(stream: bytes, size: int) -> np.ndarray:
    try:
        rows = zlib.decompressobj().decompress(stream, size)
    except zlib.error:  # type: ignore[misc]  # its stubs declare an instance
        raise _damaged("its picture data is corrupt") from None
    if len(rows) < size:
        raise _damaged("its picture data is cut short")
    return np.frombuffer(rows, np.uint8)


def _deflate(rows: np.ndarray) -> bytes:
    """One zlib stream, compressed in pieces on every core."""

    def packed(start: int, length: int, strategy: int) -> bytes:
        packer = zlib.compressobj(6, wbits=-15, strategy=strategy, zdict=rows[max(start - _WINDOW, 0) : start].data)
        ending = zlib.Z_FINISH if start + length >= len(rows) else zlib.Z_SYNC_FLUSH
        return packer.compress(rows[start : start + length].data) + packer.flush(ending)

    def compress(start: int) -> bytes:
        """In a photo's noise, looking for repeats takes four fifths of the time and gains nothing."""
        middle = (start + min(start + _PIECE, len(rows))) // 2
        quick, thorough = (len(packed(middle, _WINDOW, strategy)) for strategy in (zlib.Z_RLE, zlib.Z_FILTERED))
        return packed(start, _PIECE, zlib.Z_RLE if quick < 1.02 * thorough else zlib.Z_FILTERED)

    return b"".join(
        [b"\x78\x9c", *parallel_map(compress, range(0, len(rows), _PIECE)), zlib.adler32(rows.data).to_bytes(4)]
    )


@dataclass(frozen=True)
class _Layout:
    height: int
    width: int
    pixel: int
    """Bytes in a pixel."""
    passes: tuple[tuple[int, int, int, int], ...]

    def _passes(self) -> Iterator[tuple[tuple[slice, slice], int, int]]:
        """Each pass that has pixels: which they are, how many rows, and how many bytes in a row."""
        for top, left, down, across in self.passes:
            rows, columns = len(range(top, self.height, down)), len(range(left, self.width, across))
            if rows and columns:
                yield np.s_[top::down, left::across], rows, columns * self.pixel

    def size(self) -> int:
        return sum(rows * (1 + length) for _, rows, length in self._passes())

    def unfilter(self, stream: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        pixels, filters = np.empty((self.height, self.width, self.pixel), np.uint8), []
        for where, rows, length in self._passes():
            filtered, stream = stream[: rows * (1 + length)].reshape(rows, -1), stream[rows * (1 + length) :]
            filters.append(filtered[:, 0].copy())
            if filters[-1].max() > 4:
                raise _damaged("a row has an unknown filter")
            framed = np.zeros((1 + rows, self.pixel + length), np.uint8)
            _unfilter(filtered, self.pixel, framed)
            pixels[where] = framed[1:, self.pixel :].reshape(rows, -1, self.pixel)
        return pixels, filters

    def filter(self, pixels: np.ndarray, filters: list[np.ndarray]) -> np.ndarray:
        stream, done = np.empty(self.size(), np.uint8), 0
        for (where, rows, length), kinds in zip(self._passes(), filters, strict=True):
            filtered, done = stream[done : done + rows * (1 + length)].reshape(rows, -1), done + rows * (1 + length)
            filtered[:, 0] = kinds
            _filter(np.pad(pixels[where].reshape(rows, -1), ((1, 0), (self.pixel, 0))), self.pixel, filtered)
        return stream


@inline
def _predict(kind: int, left: np.uint8, above: np.uint8, corner: np.uint8) -> np.uint8:
    if kind < 4:
        mean = np.uint8((np.int32(left) + np.int32(above)) >> 1)
        return left if kind == 1 else above if kind == 2 else mean if kind == 3 else np.uint8(0)
    rise, run = np.int32(above) - np.int32(corner), np.int32(left) - np.int32(corner)
    to_left, to_above, to_corner = abs(rise), abs(run), abs(rise + run)
    other = above if to_above <= to_corner else corner
    return left if to_left <= min(to_above, to_corner) else other


@kernel
def _unfilter(filtered: np.ndarray, pixel: int, framed: np.ndarray) -> None:
    """`framed` has a row of zeros above the image and a pixel of zeros to its left."""
    for y in range(len(filtered)):
        source, above, row, kind = filtered[y], framed[y], framed[y + 1], filtered[y, 0]
        for i in range(len(source) - 1):
            row[u(i + pixel)] = source[i + 1] + _predict(kind, row[i], above[u(i + pixel)], above[i])


@kernel
def _filter(framed: np.ndarray, pixel: int, filtered: np.ndarray) -> None:
    for y in range(len(filtered)):
        target, above, row, kind = filtered[y], framed[y], framed[y + 1], filtered[y, 0]
        for i in range(len(target) - 1):
            target[i + 1] = row[u(i + pixel)] - _predict(kind, row[i], above[u(i + pixel)], above[i])
