"""Binary polar codes that correct errors, with successive-cancellation list decoding (Tal and Vardy).

A code is its `frozen` outputs, which are all zeros. Its length is a power of two, and its tree is that of `polar`.
"""

import zlib
from functools import cache

import numpy as np

CHECKSUM_BYTES = 4

_FLIPS = 4  # the least reliable bits of a node with no frozen output, for each of which both values are followed


@cache
def frozen_outputs(length: int, information_bits: int) -> np.ndarray:
    """bool [length]: the least reliable outputs in Gaussian noise, by their polarisation weights Σ_j bit_j · 2^(j/4).

    In whole numbers: it is part of the format.
    """
    places = np.arange(length)
    weights = sum((places >> bit & 1) * round(1000 * 2 ** (bit / 4)) for bit in range(length.bit_length()))
    return np.isin(places, np.argsort(weights, kind="stable")[: length - information_bits])


def encode(information: np.ndarray, frozen: np.ndarray) -> np.ndarray:
    outputs = np.zeros(len(frozen), np.uint8)
    outputs[~frozen] = information
    return _transformed(outputs)


def likeliest_words(llrs: np.ndarray, frozen: np.ndarray, paths: int) -> np.ndarray:
    """uint8 [paths or fewer, length], the likeliest first, given log(P(0) / P(1)) of each bit on any common scale."""
    words, _, penalties = _decode(llrs.astype(np.float32)[None], frozen, np.zeros(1, np.float32), paths)
    return words[np.argsort(penalties, kind="stable")].view(np.uint8)


def with_checksum(data: bytes) -> bytes:
    """A frame: the data and its CRC-32."""
    return data + zlib.crc32(data).to_bytes(CHECKSUM_BYTES)


def encode_frame(frame: bytes, length: int) -> np.ndarray:
    """uint8 [length]: the word whose information is the frame."""
    return encode(np.unpackbits(np.frombuffer(frame, np.uint8)), frozen_outputs(length, 8 * len(frame)))


def decode_frame(llrs: np.ndarray, size: int, paths: int) -> bytes | None:
    """The likeliest frame of `size` bytes whose checksum holds (CRC-aided list decoding)."""
    frozen = frozen_outputs(len(llrs), 8 * size)
    for word in likeliest_words(llrs, frozen, paths):
        frame = np.packbits(_transformed(word)[~frozen]).tobytes()
        if frame == with_checksum(frame[:-CHECKSUM_BYTES]):
            return frame
    return None


def _transformed(bits: np.ndarray) -> np.ndarray:
    """Halves (a, b) become (a + b, b), at every size. It is its own inverse."""
    bits = bits.copy()
    for level in range(len(bits).bit_length() - 1):
        halves = bits.reshape(-1, 2, 1 << level)
        halves[:, 0] ^= halves[:, 1]
    return bits


Paths = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Of each surviving path: its word [paths, size], the incoming path that it continues, and its penalty."""


def _decode(llrs: np.ndarray, frozen: np.ndarray, penalties: np.ndarray, paths: int) -> Paths:
    """One node, for all paths at once. A penalty is the sum of |LLR| over the decisions that go against their LLR."""
    if frozen.all():
        return np.zeros(llrs.shape, bool), np.arange(len(llrs)), penalties - np.minimum(llrs, 0).sum(axis=1)
    if not frozen.any():
        return _fork(llrs, penalties, paths)
    half = len(frozen) // 2
    a, b = llrs[:, :half], llrs[:, half:]
    sum_llrs = np.copysign(np.minimum(np.abs(a), np.abs(b)), a * b)
    sums, parents, penalties = _decode(sum_llrs, frozen[:half], penalties, paths)
    a, b = a[parents], b[parents]
    seconds, survivors, penalties = _decode(b + np.where(sums, -a, a), frozen[half:], penalties, paths)
    return np.concatenate([sums[survivors] ^ seconds, seconds], axis=1), parents[survivors], penalties


def _fork(llrs: np.ndarray, penalties: np.ndarray, paths: int) -> Paths:
    rows = np.arange(len(llrs))[:, None]
    weakest = np.argsort(np.abs(llrs), axis=1)[:, :_FLIPS]
    flips = _subsets(weakest.shape[1])
    candidates = (penalties[:, None] + np.abs(llrs[rows, weakest]) @ flips.T).ravel()
    best = np.argsort(candidates)[:paths]
    parents, chosen = np.divmod(best, len(flips))
    words = llrs[parents] < 0
    words[np.arange(len(best))[:, None], weakest[parents]] ^= flips[chosen]
    return words, parents, candidates[best]


@cache
def _subsets(count: int) -> np.ndarray:
    """bool [2^count, count]."""
    return (np.arange(1 << count)[:, None] >> np.arange(count) & 1).astype(bool)
