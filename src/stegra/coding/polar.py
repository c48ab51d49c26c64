"""A polar code over the integers mod a prime, used as a syndrome code.

A word is split in halves (a, b) and mapped to (a + b, b), again and again. The sums are the outputs that the
sender can steer most cheaply, and the message lies in the most steerable of all. The sender fixes those and picks the
rest by successive cancellation; the reader only adds. Binary form: Li, Zhang, Li, Zhou and Yu, "Designing
Near-Optimal Steganographic Codes in Practice Based on Polar Codes", IEEE Trans. Commun. 68(7), 2020.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy import uint64 as u  # an unsigned index needs no check for negatives, so loops vectorise

from stegra.support.compiling import inline, kernel

FORBIDDEN = np.float32(1e-18)
"""The probability of a residue that must not be chosen. Its square is still a normal float32."""

_ONE = 1 << 30  # probability 1 in fixed point
_STACK = 128  # three pending steps for each level of the tree
_VISIT, _SUM, _CONDITION, _MERGE, _FIXED, _FREE = range(6)


@dataclass(frozen=True)
class PolarCode:
    length: int
    digits: int
    modulus: int
    steps: np.ndarray
    """[steps, 4]: the walk over the tree, as (kind, first position, size, column of the node's probabilities)."""

    def encode(self, probabilities: np.ndarray, message: np.ndarray) -> np.ndarray:
        """A likely word that reads as `message`, given each residue's probability: [modulus, length] -> [length]."""
        work = np.empty((self.modulus, 2 * self.length + _STACK), np.float32)
        work[:, : self.length] = probabilities
        word = np.empty(self.length, np.uint8)
        _cancel(self.steps, work, message, word, tuple(range(self.modulus)))
        return word

    def read(self, word: np.ndarray) -> np.ndarray:
        """The message of a word of residues: [length] -> [digits]."""
        message = np.empty(self.digits, np.uint8)
        _add_up(self.steps, word.astype(np.uint8), message, self.modulus)
        return message

    def word_of(self, free: np.ndarray) -> np.ndarray:
        """The word whose message is all zeros and whose other outputs are `free`: an error-correcting encoder."""
        word = np.zeros(self.length, np.uint8)
        word[self._free_outputs()] = free
        for _, start, size, _ in self.steps[self.steps[:, 0] == _MERGE].tolist():
            first, second = word[start : start + size // 2], word[start + size - size // 2 : start + size]
            first[:] = (first + self.modulus - second) % self.modulus
        return word

    def free_digits(self, word: np.ndarray) -> np.ndarray:
        outputs = word.copy()
        _add_up(self.steps, outputs, np.empty(self.digits, np.uint8), self.modulus)
        return outputs[self._free_outputs()]

    def message_outputs(self) -> np.ndarray:
        """bool [length]. Where the code corrects errors, these are the frozen ones."""
        return ~np.isin(np.arange(self.length), self._free_outputs())

    def _free_outputs(self) -> np.ndarray:
        return np.concatenate([start + np.arange(size) for _, start, size, _ in self.steps[self.steps[:, 0] == _FREE]])


@lru_cache(maxsize=8)
def polar_code(length: int, digits: int, modulus: int) -> PolarCode:
    """The code that carries `digits` digits in a word of any length. In whole numbers: it is part of the format."""
    freedom = np.full(length, digits * _ONE // length, np.int64)
    _polarise(freedom, np.empty((_STACK, 2), np.int64))
    rank = freedom * length + np.arange(length)[::-1]  # of equals, the earlier output wins
    is_message = rank >= np.partition(rank, length - digits)[length - digits]
    before = np.concatenate([[0], np.cumsum(is_message)])
    steps = np.empty((4 * length, 4), np.int32)
    count = _walk(before, steps, np.empty((_STACK, 4), np.int64))
    return PolarCode(length, digits, modulus, steps[:count].copy())


@kernel
def _polarise(freedom: np.ndarray, stack: np.ndarray) -> None:
    """From the chance that each input may be set at will, to the same chance for each output (an erasure channel)."""
    stack[0, 0], stack[0, 1] = 0, len(freedom)
    top = 1
    while top:
        top -= 1
        start, size = stack[top, 0], stack[top, 1]
        pairs = size // 2
        middle = start + size - pairs
        for i in range(pairs):
            a, b = freedom[start + i], freedom[middle + i]
            both = (a * b) >> 30
            freedom[start + i], freedom[middle + i] = a + b - both, both
        if size > 2:
            stack[top, 1] = size - pairs
            stack[top + 1, 0], stack[top + 1, 1] = middle, pairs
            top += 2


@inline
def _put(table: np.ndarray, row: int, kind: int, start: int, size: int, column: int) -> int:
    table[row, 0], table[row, 1], table[row, 2], table[row, 3] = kind, start, size, column
    return row + 1


@kernel
def _walk(before: np.ndarray, steps: np.ndarray, stack: np.ndarray) -> int:
    """List the steps, depth first, down to nodes that are all message or none. `before` counts message outputs."""
    count = 0
    top = _put(stack, count, np.int64(_VISIT), count, len(before) - 1, count)
    while top:
        top -= 1
        kind, start, size, column = stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3]
        if kind == _VISIT:
            digits = before[start + size] - before[start]
            kind = _FREE if digits == 0 else _FIXED if digits == size else _SUM
        count = _put(steps, count, kind, start, size, column)
        sums = size - size // 2
        if kind in (_SUM, _CONDITION):
            top = _put(stack, top, kind + 1, start, size, column)
            first, length = (start, sums) if kind == _SUM else (start + sums, size - sums)
            top = _put(stack, top, np.int64(_VISIT), first, length, column + size)
    return count


@kernel
def _add_up(steps: np.ndarray, word: np.ndarray, message: np.ndarray, modulus: int) -> None:
    done = 0
    for step in range(len(steps)):
        kind, start, size = steps[step, 0], np.uint64(steps[step, 1]), np.uint64(steps[step, 2])
        if kind == _SUM:
            pairs = size >> np.uint64(1)
            for i in range(pairs):
                total = np.uint8(word[start + i] + word[start + size - pairs + i])
                word[start + i] = min(total, np.uint8(total - np.uint8(modulus)))
        elif kind == _FIXED:
            for i in range(size):
                message[done] = word[start + i]
                done += 1


@inline
def _weigh_sums(work: np.ndarray, modulus: int, a: int, b: int, out: int, count: int) -> None:
    """W(a + b = s) = Σ_r W(a = s − r) W(b = r), for `count` pairs whose probabilities start at columns a and b."""
    for s in range(modulus):
        for i in range(count):
            total = np.float32(0)
            for r in range(modulus):
                total += work[s - r, u(a + i)] * work[r, u(b + i)]
            work[s, u(out + i)] = total


@inline
def _weigh_seconds(work: np.ndarray, modulus: int, a: int, b: int, out: int, count: int, sums: np.ndarray) -> None:
    """W(b = r | a + b = s) ∝ W(a = s − r) W(b = r), for the chosen sums s."""
    for r in range(modulus):
        for i in range(count):
            first = np.float32(0)
            for s in range(modulus):
                first += work[s - r, u(a + i)] * np.float32(sums[u(i)] == s)
            work[r, u(out + i)] = first * work[r, u(b + i)]
    for i in range(count):
        total = np.float32(0)
        for r in range(modulus):
            total += work[r, u(out + i)]
        scale = np.float32(1) / total
        for r in range(modulus):
            work[r, u(out + i)] = max(work[r, u(out + i)] * scale, FORBIDDEN)


@inline
def _pick_likeliest(work: np.ndarray, modulus: int, column: int, count: int, word: np.ndarray, start: int) -> None:
    for i in range(count):
        best, choice = np.float32(0), np.uint8(0)
        for r in range(modulus):
            weight = work[r, u(column + i)]
            choice = np.uint8(r) if weight > best else choice
            best = max(weight, best)
        word[u(start + i)] = choice


@kernel
def _cancel(steps: np.ndarray, work: np.ndarray, message: np.ndarray, word: np.ndarray, residues: tuple) -> None:
    """Successive cancellation. A node's probabilities lie in `work` just after its parent's.

    A tuple's length is part of its type, so `residues` makes the modulus a constant and the loops over it unroll.
    """
    modulus, done = len(residues), 0
    for step in range(len(steps)):
        kind, start, size, column = steps[step, 0], np.int64(steps[step, 1]), steps[step, 2], np.int64(steps[step, 3])
        pairs = size >> 1
        sums, child = size - pairs, column + size
        if kind == _FIXED:
            for i in range(size):
                word[u(start + i)] = message[u(done + i)]
            done += size
        elif kind == _FREE:
            _pick_likeliest(work, modulus, column, size, word, start)
        elif kind == _MERGE:
            for i in range(pairs):
                first = np.uint8(word[u(start + i)] - word[u(start + sums + i)])
                word[u(start + i)] = min(first, np.uint8(first + np.uint8(modulus)))
        elif steps[step + 1, 0] != _FIXED:
            if kind == _CONDITION:
                _weigh_seconds(work, modulus, column, column + sums, child, pairs, word[start:])
                continue
            _weigh_sums(work, modulus, column, column + sums, child, pairs)
            if sums > pairs:
                for r in range(modulus):
                    work[r, child + pairs] = work[r, column + pairs]
