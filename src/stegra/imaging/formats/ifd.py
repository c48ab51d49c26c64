"""TIFF's image file directories, which EXIF data and the MPF index use too. They are edited where they lie."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stegra.errors import ImageError

WIDTH, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC, FILL_ORDER = 256, 257, 258, 259, 262, 266
ORIENTATION, CHANNELS, PLANAR, PREDICTOR, EXTRA_SAMPLES, SAMPLE_FORMAT = 274, 277, 284, 317, 338, 339
STRIP_OFFSETS, STRIP_ROWS, STRIP_LENGTHS, FREE_OFFSETS = 273, 278, 279, 288
TILE_WIDTH, TILE_HEIGHT, TILE_OFFSETS, TILE_LENGTHS = 322, 323, 324, 325
THUMBNAIL_OFFSET, THUMBNAIL_LENGTH = 513, 514
XMP, IPTC, PHOTOSHOP, ICC_PROFILE, MAKER_NOTE, C2PA = 700, 33723, 34377, 34675, 37500, 52545
SUB_IMAGES, EXIF, GPS, INTEROPERABILITY = 330, 34665, 34853, 40965
SUB_DIRECTORIES = (SUB_IMAGES, EXIF, GPS, INTEROPERABILITY)
STRIPS = (STRIP_OFFSETS, STRIP_LENGTHS)
TILES = (TILE_OFFSETS, TILE_LENGTHS)
THUMBNAIL = (THUMBNAIL_OFFSET, THUMBNAIL_LENGTH)
"""Each is the tag of the offsets and the tag of the lengths."""
SAMPLE_TAGS = {WIDTH, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC, FILL_ORDER, CHANNELS, PLANAR, PREDICTOR, EXTRA_SAMPLES}
SAMPLE_TAGS |= {SAMPLE_FORMAT, *STRIPS, STRIP_ROWS, *TILES, TILE_WIDTH, TILE_HEIGHT}
SAMPLE_TAGS |= {254, 301, 318, 319, 332}  # subfile type, transfer function, white point, primaries and ink set
"""Those that say how a file's samples are stored, and what they mean."""
GEOMETRY_TAGS = {ORIENTATION, 282, 283, 296}
"""The orientation and the resolution."""

_SIZES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8, 129: 1}
_MOST_DIRECTORIES = 1000


class MalformedError(ImageError):
    def __init__(self, message: str = "The image's TIFF directories are damaged. Save it again.") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class Field:
    tag: int
    item_size: int
    entry: slice
    value: slice

    @property
    def is_inline(self) -> bool:
        return self.entry.start <= self.value.start < self.entry.stop


@dataclass(frozen=True)
class Directory:
    start: int
    link: int
    """Where the offset of the next directory lies."""
    fields: list[Field]
    """Those whose values lie within the data."""

    def get(self, tag: int) -> Field | None:
        return next((field for field in self.fields if field.tag == tag), None)


class Ifds:
    """Classic TIFF or BigTIFF. Over a writable buffer, every array that it gives writes through."""

    def __init__(self, data: bytes | bytearray | memoryview) -> None:
        self.data = memoryview(data)
        if self.data[:2] not in (b"II", b"MM") or len(data) < 16:
            raise MalformedError
        self.order: Literal["<", ">"] = "<" if self.data[:2] == b"II" else ">"
        is_big = self._number(2, 2) == 43
        self.offset_size = 8 if is_big else 4
        self._count_size = 8 if is_big else 2

    def first(self) -> Directory:
        return self.directory(int(self.offset_at(self.offset_size)[0]))

    def directory(self, start: int) -> Directory:
        entry_size = 4 + 2 * self.offset_size
        entries = start + self._count_size
        link = entries + self._number(start, self._count_size) * entry_size
        if link > len(self.data):
            raise MalformedError
        fields = [self._field(slice(at, at + entry_size)) for at in range(entries, link, entry_size)]
        return Directory(start, link, [field for field in fields if field])

    def directories(self) -> Iterator[Directory]:
        """Every one that can be reached and read."""
        waiting = [int(self.offset_at(self.offset_size)[0])]
        seen = {0}
        while waiting and len(seen) <= _MOST_DIRECTORIES:
            start = waiting.pop()
            if start in seen:
                continue
            seen.add(start)
            with suppress(MalformedError):
                directory = self.directory(start)
                waiting += [
                    int(at) for tag in SUB_DIRECTORIES for at in self.numbers(directory, tag)[:_MOST_DIRECTORIES]
                ]
                yield directory
                waiting.append(int(self.offset_at(directory.link)[0]))

    def numbers(self, directory: Directory, tag: int) -> np.ndarray:
        """A field's whole numbers, or none."""
        field = directory.get(tag)
        if field is None:
            return np.empty(0, np.uint32)
        return np.frombuffer(self.data[field.value], f"{self.order}u{field.item_size}")

    def image_data(self, directory: Directory, *kinds: tuple[int, int]) -> Iterator[slice]:
        """Where a directory's strips, tiles or thumbnail lie."""
        for tags in kinds:
            starts, lengths = (self.numbers(directory, tag).tolist() for tag in tags)
            yield from (slice(start, start + length) for start, length in zip(starts, lengths, strict=False))

    def offset_at(self, position: int) -> np.ndarray:
        """One offset, as an array so that it can be changed."""
        if position + self.offset_size > len(self.data):
            raise MalformedError
        return np.frombuffer(self.data, f"{self.order}u{self.offset_size}", 1, position)

    def erase(self, directory: Directory) -> None:
        """Overwrite a directory and its values with zeros."""
        for field in directory.fields:
            self._zero(field.value)
        self._zero(slice(directory.start, directory.link + self.offset_size))

    def remove(self, directory: Directory, tags: set[int]) -> None:
        """Take fields out of a directory, and overwrite their values with zeros. Nothing else moves."""
        for field in reversed([field for field in directory.fields if field.tag in tags]):
            count = self._number(directory.start, self._count_size)
            entry_size = field.entry.stop - field.entry.start
            end = min(directory.start + self._count_size + count * entry_size + self.offset_size, len(self.data))
            self._zero(field.value)
            self.data[field.entry.start : end] = bytes(self.data[field.entry.stop : end]) + bytes(entry_size)
            struct.pack_into(self._code(self._count_size), self.data, directory.start, count - 1)

    def _field(self, entry: slice) -> Field | None:
        item_size = _SIZES.get(self._number(entry.start + 2, 2))
        if item_size is None:
            return None
        size = item_size * self._number(entry.start + 4, self.offset_size)
        start = entry.stop - self.offset_size
        if size > self.offset_size:
            start = self._number(start, self.offset_size)
        if start + size > len(self.data):
            return None
        return Field(self._number(entry.start, 2), item_size, entry, slice(start, start + size))

    def _zero(self, part: slice) -> None:
        self.data[part] = bytes(len(self.data[part]))

    def _code(self, size: int) -> str:
        return self.order + {2: "H", 4: "I", 8: "Q"}[size]

    def _number(self, position: int, size: int) -> int:
        if position + size > len(self.data):
            raise MalformedError
        return struct.unpack_from(self._code(size), self.data, position)[0]
