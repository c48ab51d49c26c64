"""Coefficients to a scan's bytes (ITU-T T.81, annexes F.1 and G.1), with the choices that libjpeg makes.

A scan is first listed as tokens, since its Huffman tables may have to be rebuilt from their frequencies.
A token is 2²⁰ × (256 × table slot + symbol) + 2¹⁶ × number of extra bits + those bits.
"""

from dataclasses import dataclass

import numpy as np
from numpy import uint64 as u  # an unsigned index needs no check for negatives

from stegra.imaging.formats.jpeg.decode import Habits, Walk
from stegra.imaging.formats.jpeg.huffman import Table
from stegra.imaging.formats.jpeg.structure import ZIGZAG, Scan
from stegra.support.compiling import inline, kernel

_NO_SYMBOL, _RESTART = 8 * 256, 8 * 256 + 1
_SIXTEEN_ZEROS = 0xF0
_LONGEST_RUN = 0x7FFF
_MOST_CORRECTIONS = 937  # libjpeg ends a run of empty blocks when this many correction bits wait
_SIZES = np.ceil(np.log2(np.arange(1 << 14) + 1)).astype(np.uint8)


@dataclass(frozen=True)
class Tokens:
    listed: np.ndarray
    frequencies: np.ndarray

    def pack(self, tables: dict[int, Table], habits: Habits) -> bytes:
        codes = np.zeros((9, 256), np.uint32)
        for slot, table in tables.items():
            codes[slot] = table.for_encoding()
        out = np.empty(8 * len(self.listed) + 16, np.uint8)  # 31 bits a token, every byte stuffed
        size = _pack(self.listed, codes.ravel(), 0xFF if habits.pads_with_ones else 0, out)
        return out[:size].tobytes() + habits.tail


def tokenise(scan: Scan, walk: Walk, store: np.ndarray, nonzero: int) -> Tokens:
    """`nonzero` bounds how many coefficients of `store` are not zero."""
    tokens = np.empty(min(nonzero, walk.blocks.size * (scan.last + 1)) + 6 * walk.blocks.size + 8, np.uint32)
    band = (scan.first, scan.last, scan.shift)
    if scan.refines:
        waiting = np.empty(2048, np.uint32)
        count = _list_refinement(store, walk.blocks, walk.interval, band, tokens, waiting)
    else:
        count = _list_first(store, walk.blocks, walk.slots, walk.interval, band, tokens, np.empty(65, np.int64))
    frequencies = np.zeros(9 * 256, np.int64)
    _count(tokens[:count], frequencies)
    return Tokens(tokens[:count], frequencies.reshape(9, 256)[:8])


@inline
def _token(symbol: int, size: int, bits: int) -> int:
    return symbol << 20 | size << 16 | bits & ((1 << size) - 1)


@inline
def _value_token(symbol: int, value: int) -> int:
    size = np.int64(_SIZES[u(abs(value))])
    return _token(symbol + size, size, value - (value < 0))


@inline
def _run_token(slot: int, empty_blocks: int) -> int:
    size = np.int64(_SIZES[u(empty_blocks >> 1)])
    return _token(256 * slot + 16 * size, size, empty_blocks)


@kernel
def _list_first(
    store: np.ndarray,
    blocks: np.ndarray,
    slots: np.ndarray,
    interval: int,
    band: tuple[int, int, int],
    tokens: np.ndarray,
    places: np.ndarray,
) -> int:
    """A sequential scan, or the first progressive scan of a band."""
    first, last, shift = band
    previous = [0, 0, 0, 0, 0, 0, 0]
    count = empty_blocks = 0
    for unit in range(len(blocks)):
        if unit and unit % interval == 0:
            tokens[count] = _RESTART << 20
            count += 1
            previous[0] = previous[2] = previous[4] = previous[6] = 0
        for member in range(len(slots)):
            block, slot = u(blocks[unit, member]), slots[member]
            if first == 0:
                value = store[block, 0] >> shift
                tokens[u(count)] = _value_token(256 * slot, value - previous[slot])
                previous[slot], count = value, count + 1
            found, done = 0, max(first - 1, 0)
            for k in range(done + 1, last + 1):  # no branch to mispredict on each coefficient
                places[u(found)] = k
                found += abs(store[block, u(ZIGZAG[u(k)])]) >> shift != 0
            if found and empty_blocks:
                tokens[u(count)] = _run_token(slot + 1, empty_blocks)
                count, empty_blocks = count + 1, 0
            for index in range(found):
                k = places[index]
                value, zeros, done = store[block, u(ZIGZAG[u(k)])], k - done - 1, k
                while zeros > 15:
                    tokens[u(count)] = (256 * (slot + 1) + _SIXTEEN_ZEROS) << 20
                    count, zeros = count + 1, zeros - 16
                size = abs(value) >> shift
                tokens[u(count)] = _value_token(256 * (slot + 1) + 16 * zeros, size if value > 0 else -size)
                count += 1
            empty_blocks += done < last
            if empty_blocks and (
                first == 0 or empty_blocks == _LONGEST_RUN or (unit + 1) % interval == 0 or unit + 1 == len(blocks)
            ):
                tokens[u(count)] = _run_token(slot + 1, empty_blocks)
                count, empty_blocks = count + 1, 0
    return count


@inline
def _emit(token: int, waiting: np.ndarray, start: int, stop: int, tokens: np.ndarray, count: int) -> int:
    """A token, then the correction bits that waited for it."""
    tokens[u(count)] = token
    for i in range(stop - start):
        tokens[u(count + 1 + i)] = waiting[u(start + i)]
    return count + 1 + stop - start


@kernel
def _list_refinement(
    store: np.ndarray,
    blocks: np.ndarray,
    interval: int,
    band: tuple[int, int, int],
    tokens: np.ndarray,
    waiting: np.ndarray,
) -> int:
    """A progressive scan that adds one bit to a band. waiting[:earlier] belongs to the run of empty blocks."""
    first, last, shift = band
    count = empty_blocks = earlier = 0
    for unit in range(len(blocks)):
        if unit and unit % interval == 0:
            tokens[count] = _RESTART << 20
            count += 1
        if first == 0:
            for member in range(blocks.shape[1]):
                tokens[count] = _token(np.int64(_NO_SYMBOL), np.int64(1), store[blocks[unit, member], 0] >> shift)
                count += 1
            continue
        block, last_newcomer, zeros, start, stop = u(blocks[unit, 0]), 0, 0, earlier, earlier
        for k in range(first, last + 1):
            last_newcomer = k if abs(store[block, u(ZIGZAG[u(k)])]) >> shift == 1 else last_newcomer
        if last_newcomer and empty_blocks:
            count = _emit(_run_token(np.int64(1), empty_blocks), waiting, np.int64(0), earlier, tokens, count)
            empty_blocks = start = stop = 0
        for k in range(first, last + 1):
            value = store[block, u(ZIGZAG[u(k)])]
            size = abs(value) >> shift
            if size == 0:
                zeros += 1
                continue
            while zeros > 15 and k <= last_newcomer:
                count = _emit(np.int64(256 + _SIXTEEN_ZEROS) << 20, waiting, start, stop, tokens, count)
                zeros, stop = zeros - 16, start
            if size > 1:
                waiting[u(stop)] = _token(np.int64(_NO_SYMBOL), np.int64(1), size)
                stop += 1
            else:
                count = _emit(
                    _value_token(256 + 16 * zeros, 1 if value > 0 else -1), waiting, start, stop, tokens, count
                )
                zeros, stop = 0, start
        empty_blocks, earlier = empty_blocks + (last_newcomer < last), stop
        ends = (unit + 1) % interval == 0 or unit + 1 == len(blocks)
        if empty_blocks and (ends or empty_blocks == _LONGEST_RUN or earlier > _MOST_CORRECTIONS):
            count = _emit(_run_token(np.int64(1), empty_blocks), waiting, np.int64(0), earlier, tokens, count)
            empty_blocks = earlier = 0
    return count


@kernel
def _count(tokens: np.ndarray, frequencies: np.ndarray) -> None:
    for i in range(len(tokens)):
        frequencies[u(tokens[i] >> 20)] += 1


@kernel
def _pack(tokens: np.ndarray, codes: np.ndarray, padding: int, out: np.ndarray) -> int:
    size = held = bits = restarts = 0
    for i in range(len(tokens) + 1):
        token = np.int64(tokens[i]) if i < len(tokens) else _RESTART << 20
        code, extra, ends = codes[u(token >> 20)], token >> 16 & 15, token >> 20 == _RESTART
        if ends:
            extra = -held & 7
            token = padding & ((1 << extra) - 1)
        bits = (bits << (code & 31) | code >> 5) << extra | token & 0xFFFF
        held += (code & 31) + extra
        if held >= 32 or ends:
            while held >= 8:
                held -= 8
                byte = bits >> held & 0xFF
                out[u(size)], out[u(size + 1)] = byte, 0
                size += 1 + (byte == 0xFF)
        if ends and i < len(tokens):
            out[size], out[size + 1] = 0xFF, 0xD0 + (restarts & 7)
            size, restarts = size + 2, restarts + 1
    return size
