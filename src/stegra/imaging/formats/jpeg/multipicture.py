"""The MPF index (CIPA DC-007), by which MPO files and gain maps find the images after the first."""

import struct
from contextlib import suppress

from stegra.imaging.formats.jpeg.structure import APP0, Segment

_SIGNATURE = b"MPF\0"
_ENTRIES_TAG = 0xB002


def is_index(segment: Segment) -> bool:
    return segment.marker == APP0 + 2 and segment.body.startswith(_SIGNATURE)


def moved_index(segment: Segment, growth: int, growth_after_index: int) -> bytes:
    """The segment's body once the first image has grown. Offsets count from the index itself.

    Some cameras state a size that is a little off. It stays off by as much, as it would in their own file.
    """
    tiff = bytearray(segment.body[len(_SIGNATURE) :])
    order = "<" if tiff.startswith(b"II") else ">"
    with suppress(struct.error):  # an index that no reader can follow is left as far as it was understood
        (directory,) = struct.unpack_from(order + "I", tiff, 4)
        (fields,) = struct.unpack_from(order + "H", tiff, directory)
        tags = [struct.unpack_from(order + "HHII", tiff, directory + 2 + 12 * i) for i in range(fields)]
        length, entries = next(((length, at) for tag, _, length, at in tags if tag == _ENTRIES_TAG), (0, 0))
        for entry in range(entries, entries + length, 16):
            size, offset = struct.unpack_from(order + "II", tiff, entry + 4)
            if offset:
                offset += growth_after_index
            elif entry == entries and size:
                size += growth
            struct.pack_into(order + "II", tiff, entry + 4, size, offset)
    return _SIGNATURE + tiff
