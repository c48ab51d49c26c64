"""The markers of a JPEG file (ITU-T T.81, annex B): its frame, tables and scans, and where each lies."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from stegra import limits
from stegra.errors import ImageError
from stegra.imaging.formats.jpeg.huffman import Table

ZIGZAG = np.array(sorted(range(64), key=lambda i: (i // 8 + i % 8, i % 8 if (i // 8 + i % 8) % 2 == 0 else i // 8)))
"""For each place in the coded order, the place in the row-by-row order."""

SOF_PROGRESSIVE, DHT, EOI, SOS, DQT, DRI, APP0, COM = 0xC2, 0xC4, 0xD9, 0xDA, 0xDB, 0xDD, 0xE0, 0xFE
_HUFFMAN_FRAMES = (0xC0, 0xC1, SOF_PROGRESSIVE)
_ARITHMETIC_FRAMES = (0xC9, 0xCA)
_OTHER_FRAMES = (0xC3, 0xC5, 0xC6, 0xC7, 0xCB, 0xCD, 0xCE, 0xCF)
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
_RESAVE = "open it in an image editor and save it as an ordinary JPEG"


def damaged(cause: str) -> ImageError:
    return ImageError(f"the JPEG is damaged: {cause}", "use an intact copy, or " + _RESAVE)


@dataclass(frozen=True)
class Segment:
    marker: int
    start: int
    end: int
    body: bytes
    coded_end: int
    """Where the entropy-coded data after a scan's header ends. For other segments, `end`."""


@dataclass
class Component:
    name: int
    across: int
    down: int
    quantiser: int
    rows: int = 0
    columns: int = 0
    """`rows` and `columns` count the blocks that show, and none that only pad a unit."""
    steps: np.ndarray = field(default_factory=lambda: np.zeros((8, 8), np.uint16))
    missing_bits: np.ndarray = field(default_factory=lambda: np.full(64, -1))
    """In zigzag order: how many low bits no scan has sent, or −1 if none sent the coefficient at all."""


@dataclass(frozen=True)
class Scan:
    components: list[int]
    tables: dict[int, Table]
    """By slot: 2i is the DC table of the scan's i-th component, and 2i + 1 its AC table."""
    first: int
    last: int
    refines: bool
    shift: int
    restart_interval: int
    start: int
    end: int


@dataclass
class Structure:
    width: int = 0
    height: int = 0
    progressive: bool = False
    components: list[Component] = field(default_factory=list)
    scans: list[Scan] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    tables: dict[Segment, list[Table]] = field(default_factory=dict)


def segments(data: bytes, until: int | None = None) -> Iterator[Segment]:
    """The first image's segments, up to its EOI. Stray bytes between them are passed over, as decoders do."""
    position = 2
    count = 0
    while found := _MARKER.search(data, position):
        start, marker = found.start(), found[0][1]
        count += 1
        limits.check(count, limits.JPEG_SEGMENTS, "the JPEG has {} segments", _RESAVE)
        if marker == until:
            return
        if marker == EOI:
            yield Segment(marker, start, start + 2, b"", start + 2)
            return
        end = position = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if not start + 4 <= end <= len(data):
            raise damaged("it is cut short")
        if marker == SOS:
            following = _MARKER.search(data, end)
            position = following.start() if following else len(data)
        yield Segment(marker, start, end, data[start + 4 : end], position)


def header_segments(data: bytes) -> Iterator[Segment]:
    """Those before the first scan."""
    return segments(data, until=SOS)


def packed(marker: int, body: bytes) -> bytes:
    if len(body) + 2 > 0xFFFF:
        raise ImageError("the image's tags are too long for a JPEG", "pass --strip-metadata")
    return bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body


def parse(data: bytes) -> Structure:
    structure = Structure()
    quantisers: dict[int, np.ndarray] = {}
    tables: dict[int, Table] = {}
    restart_interval = 0
    for segment in segments(data):
        structure.segments.append(segment)
        try:
            if segment.marker in _HUFFMAN_FRAMES + _ARITHMETIC_FRAMES + _OTHER_FRAMES:
                _read_frame(segment, structure)
            elif segment.marker == DQT:
                quantisers.update(_read_quantisers(segment.body))
            elif segment.marker == DHT:
                structure.tables[segment] = list(Table.read_all(segment.body))
                tables.update({table.name: table for table in structure.tables[segment]})
            elif segment.marker == DRI:
                (restart_interval,) = struct.unpack(">H", segment.body)
            elif segment.marker == SOS:
                limits.check(len(structure.scans) + 1, limits.JPEG_SCANS, "the JPEG has {} scans", _RESAVE)
                structure.scans.append(_read_scan(segment, structure, tables, restart_interval))
                _record_progress(structure.scans[-1], structure.components, quantisers)
        except (struct.error, ValueError, IndexError):
            raise damaged(f"the segment at byte {segment.start:,} is malformed") from None
    if not structure.scans or any(component.missing_bits[0] < 0 for component in structure.components):
        raise damaged("its picture data is missing")
    return structure


def _read_frame(segment: Segment, structure: Structure) -> None:
    if segment.marker in _ARITHMETIC_FRAMES:
        raise ImageError(
            "the JPEG uses arithmetic coding, which is not supported", "convert it with jpegtran -copy all"
        )
    if segment.marker in _OTHER_FRAMES:
        raise ImageError("the JPEG is of the lossless or hierarchical kind, which is not supported", _RESAVE)
    depth, structure.height, structure.width, count = struct.unpack_from(">BHHB", segment.body)
    if depth != 8:
        raise ImageError(f"the JPEG has {depth} bits a sample, and only 8 are supported", _RESAVE)
    limits.check_dimensions(structure.width, structure.height)
    described = struct.iter_unpack("BBB", segment.body[6:])
    components = [Component(name, sampling >> 4, sampling & 15, quantiser) for name, sampling, quantiser in described]
    if structure.components or len(components) != count or not 1 <= count <= 4:
        raise ValueError
    if not structure.width * structure.height or not all(1 <= c.across <= 4 and 1 <= c.down <= 4 for c in components):
        raise ValueError
    for component in components:
        component.rows = -(-structure.height * component.down // (8 * max(c.down for c in components)))
        component.columns = -(-structure.width * component.across // (8 * max(c.across for c in components)))
    structure.components = components
    structure.progressive = segment.marker == SOF_PROGRESSIVE


def _read_quantisers(body: bytes) -> Iterator[tuple[int, np.ndarray]]:
    while body:
        in_zigzag = np.frombuffer(body, ">u2" if body[0] >> 4 else "u1", count=64, offset=1)
        steps = np.empty(64, np.uint16)
        steps[ZIGZAG] = np.maximum(in_zigzag, 1)
        yield body[0] & 15, steps.reshape(8, 8)
        body = body[1 + in_zigzag.nbytes :]


def _read_scan(segment: Segment, structure: Structure, defined: dict[int, Table], restart_interval: int) -> Scan:
    count = segment.body[0]
    first, last, bits = struct.unpack("BBB", segment.body[1 + 2 * count :])
    if not structure.progressive:
        first, last, bits = 0, 63, 0  # some cameras write nonsense here, and decoders ignore it
    elif not (first == last == 0 or (0 < first <= last < 64 and count == 1)) or bits >> 4 not in (0, (bits & 15) + 1):
        raise ValueError
    refines = bits >= 16
    names = [component.name for component in structure.components]
    components, tables = [], {}
    for index, (name, choice) in enumerate(struct.iter_unpack("BB", segment.body[1 : 1 + 2 * count])):
        components.append(names.index(name))
        names[components[-1]] = -1
        for slot, table, needed in ((0, choice >> 4, first == 0 and not refines), (1, 16 + (choice & 15), last > 0)):
            if needed and table not in defined:
                raise ImageError("the JPEG has no Huffman tables, as in a frame taken from a video", _RESAVE)
            if needed:
                tables[2 * index + slot] = defined[table]
    if not components or bits & 15 > 13:
        raise ValueError
    return Scan(components, tables, first, last, refines, bits & 15, restart_interval, segment.end, segment.coded_end)


def _record_progress(scan: Scan, components: list[Component], quantisers: dict[int, np.ndarray]) -> None:
    for component in (components[index] for index in scan.components):
        band = component.missing_bits[scan.first : scan.last + 1]
        if (band != (scan.shift + 1 if scan.refines else -1)).any():
            raise damaged("its scans overlap or are out of order")
        band[:] = scan.shift
        if not component.steps.any():
            if component.quantiser not in quantisers:
                raise damaged("a quantisation table is missing")
            component.steps = quantisers[component.quantiser]
