"""A scan's bytes to coefficients (ITU-T T.81, annexes F.2 and G.2)."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import uint64 as u  # an unsigned index needs no check for negatives

from stegra.imaging.formats.jpeg.structure import ZIGZAG, Scan, damaged
from stegra.support.compiling import inline, kernel

_RESTART = re.compile(rb"\xff[\xd0-\xd7]")
_OVERRUN = bytes(512)  # more than one block can consume, so the end is checked only between blocks
_LARGEST = 4095  # beyond any 8-bit coefficient, and small enough for every difference to be coded again
_BAD = -1


@dataclass(frozen=True)
class Walk:
    """The order in which a scan visits blocks."""

    blocks: np.ndarray
    """[units, blocks in a unit]: rows of the coefficient store."""
    slots: np.ndarray
    """For each block of a unit, the slot of its DC table."""
    interval: int
    """Units between restart markers."""


@dataclass(frozen=True)
class Habits:
    """What else it takes to write a scan as its encoder did."""

    frequencies: np.ndarray
    pads_with_ones: bool
    tail: bytes


def decode(data: bytes, scan: Scan, walk: Walk, store: np.ndarray) -> Habits:
    """Add the scan's bits to `store`: int16 [blocks, 64]."""
    coded = data[scan.start : scan.end]
    needed = -(-len(walk.blocks) // walk.interval)
    stuffed = _RESTART.split(coded, needed - 1) if needed > 1 else [coded]
    if len(stuffed) < needed:
        raise damaged("it is cut short, or lacks restart markers")
    pieces = [piece.replace(b"\xff\x00", b"\xff") for piece in stuffed]
    bounds = 8 * np.cumsum([0, *map(len, pieces)])
    stream = np.frombuffer(b"".join([*pieces, _OVERRUN]), np.uint8)
    lookup, frequencies = np.zeros((8, 1 << 16), np.uint16), np.zeros((8, 256), np.int64)
    for slot, table in scan.tables.items():
        lookup[slot] = table.for_decoding()
    read = _read_refinement if scan.refines else _read_first
    band = (scan.first, scan.last, scan.shift)
    end = read(stream, bounds, walk.blocks, walk.slots, walk.interval, band, lookup, frequencies, store)
    if end == _BAD:
        raise damaged("its picture data is cut short or corrupt")
    used = pieces[-1][: -(-(end - bounds[-2]) // 8)]
    padding = (1 << (-end % 8)) - 1
    pads_with_ones = not padding or bool(used[-1] & padding)
    return Habits(frequencies, pads_with_ones, stuffed[-1][len(used) + used.count(0xFF) :])


@inline
def _peek(stream: np.ndarray, position: int) -> np.uint64:
    """At least 33 bits from this bit on, the first of them highest."""
    at, bits = u(position >> 3), u(0)
    for i in range(5):
        bits |= u(stream[at + u(i)]) << u(56 - 8 * i)
    return bits << u(position & 7)


@inline
def _field(bits: np.uint64, skip: int, size: int) -> Any:
    return np.int64(bits << u(skip) >> u(1) >> u(63 - size))


@inline
def _signed(field: int, size: int) -> int:
    return field if 2 * field >= 1 << size else field + 1 - (1 << size)


@kernel
def _read_first(
    stream: np.ndarray,
    bounds: np.ndarray,
    blocks: np.ndarray,
    slots: np.ndarray,
    interval: int,
    band: tuple[int, int, int],
    lookup: np.ndarray,
    frequencies: np.ndarray,
    store: np.ndarray,
) -> int:
    """A sequential scan, or the first progressive scan of a band. Gives the bit at which it ended."""
    first, last, shift = band
    previous = [0, 0, 0, 0, 0, 0, 0]
    position = end = empty_blocks = 0
    for unit in range(len(blocks)):
        if unit % interval == 0:
            position, end, empty_blocks = bounds[unit // interval], bounds[unit // interval + 1], 0
            previous[0] = previous[2] = previous[4] = previous[6] = 0
        for member in range(len(slots)):
            block, slot, k = u(blocks[unit, member]), slots[member], first
            if first == 0:
                bits = _peek(stream, position)
                entry = lookup[u(slot), bits >> u(48)]
                length, size = entry >> 8, entry & 255
                if length == 0 or size > 15:
                    return _BAD
                frequencies[slot, size] += 1
                previous[slot] += _signed(_field(bits, length, size), size) << shift
                if abs(previous[slot]) > _LARGEST:
                    return _BAD
                store[block, 0] = previous[slot]
                position, k = position + length + size, 1
            while k <= last and empty_blocks == 0:
                bits = _peek(stream, position)
                entry = lookup[u(slot + 1), bits >> u(48)]
                length, zeros, size = entry >> 8, entry >> 4 & 15, entry & 15
                frequencies[u(slot + 1), u(entry & 255)] += 1
                position, k = position + length + size, k + zeros
                if size:
                    value = _signed(_field(bits, length, size), size) << shift
                    if k > last or abs(value) > _LARGEST:
                        return _BAD
                    store[block, u(ZIGZAG[u(k)])] = value
                elif zeros < 15:
                    if length == 0 or (zeros and first == 0):
                        return _BAD
                    empty_blocks = (1 << zeros) + _field(bits, length, zeros)
                    position += zeros
                k += 1
            empty_blocks = max(empty_blocks - 1, 0)
            if position > end:
                return _BAD
    return position


@kernel
def _read_refinement(
    stream: np.ndarray,
    bounds: np.ndarray,
    blocks: np.ndarray,
    slots: np.ndarray,
    interval: int,
    band: tuple[int, int, int],
    lookup: np.ndarray,
    frequencies: np.ndarray,
    store: np.ndarray,
) -> int:
    """A progressive scan that adds one bit to a band. Gives the bit at which it ended."""
    first, last, shift = band
    position = end = empty_blocks = 0
    for unit in range(len(blocks)):
        if unit % interval == 0:
            position, end, empty_blocks = bounds[unit // interval], bounds[unit // interval + 1], 0
        for member in range(len(slots)):
            block, k = u(blocks[unit, member]), first
            if first == 0:
                store[block, 0] |= _field(_peek(stream, position), 0, 1) << shift
                position, k = position + 1, 1
            while k <= last:
                zeros, newcomer = 64, 0  # in a run of empty blocks, only known coefficients are corrected
                if empty_blocks == 0:
                    bits = _peek(stream, position)
                    entry = lookup[1, bits >> u(48)]
                    length, zeros, size = entry >> 8, entry >> 4 & 15, entry & 15
                    if length == 0 or size > 1 or 1 << shift > _LARGEST:
                        return _BAD
                    frequencies[1, entry & 255] += 1
                    position += length + size
                    if size:
                        newcomer = _signed(_field(bits, length, size), size) << shift
                    elif zeros < 15:
                        empty_blocks = (1 << zeros) + _field(bits, length, zeros)
                        position, zeros = position + zeros, 64
                while k <= last and zeros >= 0:
                    place = u(ZIGZAG[u(k)])
                    value = store[block, place]
                    if value:
                        correction = (stream[u(position >> 3)] >> (~position & 7) & 1) << shift
                        store[block, place] = value + (correction if value > 0 else -correction)
                        position += 1
                    else:
                        store[block, place] = 0 if zeros else newcomer
                        zeros -= 1
                    k += 1
                if newcomer and zeros >= 0:
                    return _BAD
            empty_blocks = max(empty_blocks - 1, 0)
            if position > end:
                return _BAD
    return position
