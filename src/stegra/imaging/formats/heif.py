"""What a HEIC or AVIF file says of its primary image, and the decoders do not pass on."""

import struct
from collections.abc import Iterator


def boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The type and the content of each box (ISO/IEC 14496-12)."""
    position = 0
    while position + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, position)
        if size < 8:  # the last box, or one of over 4 GB: in either case the picture data
            return
        yield kind, data[position + 8 : position + size]
        position += size


def colour_codes(data: bytes) -> tuple[int, int] | None:
    """The primaries and the transfer function (ITU-T H.273) of an nclx property."""
    for kind, content in _properties(data):
        if kind == b"colr" and content.startswith(b"nclx") and len(content) >= 8:
            return struct.unpack_from(">HH", content, 4)
    return None


def depth(data: bytes) -> int:
    return max((max(content[5:], default=8) for kind, content in _properties(data) if kind == b"pixi"), default=8)


def _properties(data: bytes) -> list[tuple[bytes, bytes]]:
    try:
        meta = dict(boxes(dict(boxes(data))[b"meta"][4:]))
        properties = dict(boxes(meta[b"iprp"]))
        listed = list(boxes(properties[b"ipco"]))
        return [listed[index - 1] for index in _associated(properties[b"ipma"], int.from_bytes(meta[b"pitm"][4:]))]
    except (KeyError, IndexError):
        return []


def _associated(associations: bytes, item: int) -> list[int]:
    """The numbers of an item's properties, which count from 1."""
    item_size = 4 if associations[0] else 2
    index_size = 2 if associations[3] & 1 else 1
    position = 8
    while True:
        first = position + item_size + 1
        end = first + index_size * associations[first - 1]
        if int.from_bytes(associations[position : position + item_size]) == item:
            flagged = (int.from_bytes(associations[at : at + index_size]) for at in range(first, end, index_size))
            return [index for one in flagged if (index := one % (1 << 8 * index_size - 1))]
        position = end
