"""Huffman tables (ITU-T T.81, annexes C and K.2)."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Table:
    name: int
    """16 × class (0 for DC, 1 for AC) + destination."""
    counts: bytes
    """How many codes have each length from 1 to 16."""
    symbols: bytes

    @classmethod
    def read_all(cls, body: bytes) -> Iterator["Table"]:
        while body:
            counts = body[1:17]
            end = 17 + sum(counts)
            if end > len(body) or sum(count << (15 - index) for index, count in enumerate(counts)) > 1 << 16:
                raise ValueError("not a prefix code")
            yield cls(body[0], counts, body[17:end])
            body = body[end:]

    def __bytes__(self) -> bytes:
        return bytes([self.name]) + self.counts + self.symbols

    def _entries(self) -> tuple[np.ndarray, np.ndarray]:
        lengths = np.repeat(np.arange(1, 17), list(self.counts))
        return np.frombuffer(self.symbols, np.uint8), lengths

    def for_decoding(self) -> np.ndarray:
        """For each 16 bits of input, 256 × code length + symbol, or 0 if no code starts so."""
        symbols, lengths = self._entries()
        entries = np.repeat((lengths << 8 | symbols).astype(np.uint16), 1 << (16 - lengths))
        return np.pad(entries, (0, (1 << 16) - len(entries)))

    def for_encoding(self) -> np.ndarray:
        """For each symbol, 32 × code + code length, or 0 if it has no code."""
        symbols, lengths = self._entries()
        spans = 1 << (16 - lengths)
        codes = np.zeros(256, np.uint32)
        codes[symbols[::-1]] = ((np.cumsum(spans) - spans) // spans << 5 | lengths)[::-1]
        return codes

    def refitted(self, before: np.ndarray, after: np.ndarray) -> "Table":
        """The table for symbols counted `after`: an optimised table stays optimised, and any other stays if it can."""
        if np.array_equal(before, after):
            return self
        if self.for_encoding()[after > 0].all() and bytes(optimal(self.name, before)) != bytes(self):
            return self
        return optimal(self.name, after)


def optimal(name: int, frequencies: np.ndarray) -> Table:
    """The table that libjpeg builds for these symbol frequencies, ties broken its way."""
    used = np.flatnonzero(frequencies).tolist()
    length = dict.fromkeys([*used, 256], 0)  # a dummy symbol takes the all-ones code, which JPEG forbids
    heap = sorted((int(frequencies[s]) if s < 256 else 1, -s, [s]) for s in length)
    while len(heap) > 1:
        (weight, order, members), (other_weight, _, others) = heapq.heappop(heap), heapq.heappop(heap)
        for symbol in members + others:
            length[symbol] += 1
        heapq.heappush(heap, (weight + other_weight, order, members + others))
    counts = np.bincount(list(length.values()), minlength=17)
    for long in range(len(counts) - 1, 16, -1):
        while counts[long]:
            short = np.flatnonzero(counts[: long - 1])[-1]
            counts[long] -= 2
            counts[long - 1] += 1
            counts[short] -= 1
            counts[short + 1] += 2
    counts[np.flatnonzero(counts)[-1]] -= 1
    return Table(name, bytes(counts[1:17].tolist()), bytes(sorted(used, key=length.__getitem__)))
