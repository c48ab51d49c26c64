"""Find the compressor that made a zlib stream, by making the stream again.

Any two compressors, or two settings of one, choose different matches and block ends. So the stream tells its writer,
and a stego image that was compressed in another way than its cover's writer compresses would stand out.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Protocol

import numpy as np
from zlib_ng import zlib_ng

from stegra.support.threads import parallel_map

Rows = Sequence[np.ndarray]
"""Bytes to compress, as a writer hands them over: flat uint8 arrays."""

_STEP = 1 << 16  # bytes that each candidate compresses before they are compared
_PATIENCE = 8  # steps in which none drops out
_START = 1 << 20
_LEVELS = {0: (1,), 1: (5, 4, 3, 2), 2: (6,), 3: (9, 7, 8)}  # by the hint in a stream's header
_LIBDEFLATE_LEVELS = {0: (1,), 1: (5, 4, 3, 2), 2: (7, 6), 3: (9, 8)}


class Compressor(Protocol):
    def compress(self, rows: Rows) -> bytes:
        """A zlib stream."""

    def agreements(self, rows: Rows, stream: bytes) -> Iterator[bool]:
        """Step by step, whether compressing `rows` gives `stream`."""


@dataclass(frozen=True)
class Zlib:
    """zlib or zlib-ng, with the arguments of deflateInit2."""

    library: Any
    level: int
    strategy: int
    memory: int
    window: int = 15
    by_row: bool = True
    """zlib-ng's choices depend on how much it is given at once."""
    header: bytes = b""
    """libpng claims a smaller window for a small image than it used."""

    def compress(self, rows: Rows) -> bytes:
        stream = b"".join(self._pieces(rows))
        return self.header + stream[len(self.header) :]

    def agreements(self, rows: Rows, stream: bytes) -> Iterator[bool]:
        position = 0
        for piece in self._pieces(rows):
            skipped = max(len(self.header) - position, 0)
            yield stream.startswith(piece[skipped:], position + skipped)
            position += len(piece)

    def _pieces(self, rows: Rows) -> Iterator[bytes]:
        packer = self.library.compressobj(self.level, zlib.DEFLATED, self.window, self.memory, self.strategy)
        pending: list[bytes] = []
        taken = 0
        for row in rows if self.by_row else [np.concatenate(rows)]:
            pending.append(packer.compress(row.data))
            taken += len(row)
            if taken >= _STEP:
                yield b"".join(pending)
                pending.clear()
                taken = 0
        yield b"".join([*pending, packer.flush()])


@dataclass(frozen=True)
class Libdeflate:
    level: int

    def compress(self, rows: Rows) -> bytes:
        import deflate

        return bytes(deflate.zlib_compress(np.concatenate(rows).tobytes(), self.level))

    def agreements(self, rows: Rows, stream: bytes) -> Iterator[bool]:
        start = rows[: _START // len(rows[0]) + 1]
        if 2 * len(start) < len(rows):  # it takes its input whole, but its first block does not depend on the rest
            yield self.compress(start)[:256] == stream[:256]
        yield self.compress(rows) == stream


def hinted_levels(stream: bytes | memoryview) -> tuple[int, ...]:
    """Of zlib, by the stream's header."""
    return _LEVELS[stream[1] >> 6]


def zlib_candidates(stream: bytes, size: int, by_row: bool = True) -> list[Zlib]:
    """The settings that agree with the header of a stream of `size` bytes, the commonest first."""
    claimed = (stream[0] >> 4) + 8
    levels = hinted_levels(stream)
    windows = [
        window for window in (claimed, claimed + 1) if 9 <= window <= 15 and (window == claimed or size <= 1 << 14)
    ]
    searches = list(product(levels, (zlib.Z_FILTERED, zlib.Z_DEFAULT_STRATEGY)))
    if levels == _LEVELS[0]:  # the hint for the fastest level also stands for these strategies
        searches = [(1, zlib.Z_DEFAULT_STRATEGY), (6, zlib.Z_RLE), (6, zlib.Z_HUFFMAN_ONLY), (6, zlib.Z_FIXED)]
    return [
        Zlib(library, level, strategy, memory, window, by_row, stream[:2])
        for library, (level, strategy), memory, window in product((zlib, zlib_ng), searches, (8, 9), windows)
    ]


def libdeflate_candidates(stream: bytes) -> list[Libdeflate]:
    return [Libdeflate(level) for level in _LIBDEFLATE_LEVELS[stream[1] >> 6]]


class Search:
    """The candidates compress side by side, and each drops out at its first wrong byte."""

    def __init__(self, candidates: Sequence[Compressor], examples: Sequence[tuple[Rows, bytes]]) -> None:
        """`examples` are rows and their stream."""
        self._running = {candidate: self._agreements(candidate, examples) for candidate in candidates}
        self._finished: list[Compressor] = []
        self._order = list(candidates)

    def likeliest(self) -> Compressor | None:
        """The first candidate that is left, which may yet fail further on. Some settings give the same bytes."""
        idle = 0
        while self._running and len(self._running) + len(self._finished) > 1 and idle < _PATIENCE:
            before = len(self._running)
            self._step(list(self._running))
            idle = idle + 1 if len(self._running) == before else 0
        return self._first()

    def confirmed(self) -> Compressor | None:
        """The first candidate that gives every byte."""
        while (first := self._first()) in self._running:
            self._step([first])
        return first

    @staticmethod
    def _agreements(candidate: Compressor, examples: Sequence[tuple[Rows, bytes]]) -> Iterator[bool]:
        for rows, stream in examples:
            yield from candidate.agreements(rows, stream)

    def _step(self, candidates: list[Any]) -> None:
        verdicts = parallel_map(lambda candidate: next(self._running[candidate], None), candidates)
        for candidate, agrees in zip(candidates, verdicts, strict=True):
            if agrees is None:
                self._finished.append(candidate)
            if not agrees:
                del self._running[candidate]

    def _first(self) -> Compressor | None:
        return next((one for one in self._order if one in self._finished or one in self._running), None)


@dataclass(frozen=True, eq=False)
class Stored:
    """No compression. Where its blocks end depends on the writer's buffers, so the cover's own ends are kept."""

    stream: bytes
    blocks: tuple[slice, ...]

    @classmethod
    def of(cls, stream: bytes, size: int) -> "Stored | None":
        blocks = []
        position = 2
        is_last = False
        while not is_last:
            if stream[position : position + 1] not in (b"\0", b"\1"):
                return None
            is_last = stream[position] == 1
            length = int.from_bytes(stream[position + 1 : position + 3], "little")
            blocks.append(slice(position + 5, position + 5 + length))
            position += 5 + length
        is_whole = position + 4 == len(stream) and sum(block.stop - block.start for block in blocks) == size
        return cls(stream, tuple(blocks)) if is_whole else None

    def compress(self, rows: Rows) -> bytes:
        data = np.concatenate(rows).data
        stream = bytearray(self.stream)
        stream[-4:] = zlib_ng.adler32(data).to_bytes(4)
        for block in self.blocks:
            length = block.stop - block.start
            stream[block] = data[:length]
            data = data[length:]
        return bytes(stream)

    def agreements(self, rows: Rows, stream: bytes) -> Iterator[bool]:
        yield self.compress(rows) == stream
