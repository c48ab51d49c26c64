"""IPTC's datasets, and Photoshop's resources, which hold them in a JPEG."""

from collections.abc import Iterator

JPEG_HEADER = b"Photoshop 3.0\0"
IPTC_RESOURCE, EXIF_RESOURCE, XMP_RESOURCE = 1028, 1058, 1060


def resources(data: bytes | memoryview) -> Iterator[tuple[int, slice]]:
    """Each resource's number, and where its content lies."""
    position = 0
    while data[position : position + 4] == b"8BIM" and position + 12 <= len(data):
        name_size = (data[position + 6] + 2) // 2 * 2
        start = position + 10 + name_size
        length = int.from_bytes(data[start - 4 : start])
        yield int.from_bytes(data[position + 4 : position + 6]), slice(start, start + length)
        position = start + length + length % 2


def in_resources(data: bytes) -> bytes:
    return next((data[content] for number, content in resources(data) if number == IPTC_RESOURCE), b"")


def as_resource(datasets: bytes) -> bytes:
    return (
        b"8BIM" + IPTC_RESOURCE.to_bytes(2) + bytes(2) + len(datasets).to_bytes(4) + datasets + bytes(len(datasets) % 2)
    )


def without(data: bytes, unwanted: set[int]) -> bytes:
    """Without these datasets of the application record, and padded with zeros to its old length."""
    kept = []
    position = 0
    while data[position : position + 1] == b"\x1c" and position + 5 <= len(data):
        start = position + 5
        length = int.from_bytes(data[position + 3 : start])
        if length >= 0x8000:  # the length of a longer length
            start += length - 0x8000
            length = int.from_bytes(data[position + 5 : start])
        if data[position + 1] != 2 or data[position + 2] not in unwanted:
            kept.append(data[position : start + length])
        position = start + length
    return b"".join([*kept, data[position:]]).ljust(len(data), b"\0")
