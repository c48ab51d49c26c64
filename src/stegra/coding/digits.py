"""Bytes as uniform digits of a prime base."""

from functools import cache
from random import Random

import numpy as np

from stegra.crypto import keystream


@cache
def _group(modulus: int) -> tuple[int, int]:
    """(digits, bits) of the densest group of at most 24 bits; of equals, the shortest."""
    groups = [(digits, (modulus**digits).bit_length() - 1) for digits in range(1, 16)]
    best = groups[0]
    for digits, bits in groups:
        if bits <= 24 and bits * best[0] > best[1] * digits:
            best = digits, bits
    return best


def count(size: int, modulus: int) -> int:
    """How many digits `size` bytes take."""
    digits, bits = _group(modulus)
    return -(-8 * size // bits) * digits


def from_bytes(data: bytes, modulus: int) -> np.ndarray:
    digits, bits = _group(modulus)
    groups = count(len(data), modulus) // digits
    unpacked = np.unpackbits(np.frombuffer(data, np.uint8), count=groups * bits, bitorder="little")
    return _regroup(unpacked.reshape(groups, bits), 2, modulus, digits)


def to_bytes(digits: np.ndarray, modulus: int, size: int) -> bytes:
    per_group, bits = _group(modulus)
    unpacked = _regroup(digits.reshape(-1, per_group), modulus, 2, bits)
    return np.packbits(unpacked, bitorder="little")[:size].tobytes()


def unbiased(data: bytes, modulus: int, count: int, random: Random) -> bytes:
    """Uniform bytes as `count` digits that are uniform with no mask: the number's spare high part is drawn at random.

    Their distance from uniform is under 256^len(data) / modulus^count.
    """
    span = 256 ** len(data)
    return from_number(int.from_bytes(data, "little") + span * random.randrange(modulus**count // span), modulus, count)


def from_unbiased(digits: bytes, modulus: int, size: int) -> bytes:
    return (to_number(digits, modulus) % 256**size).to_bytes(size, "little")


def from_number(number: int, modulus: int, count: int) -> bytes:
    """Its digits, the least significant first."""
    return bytes(number // modulus**place % modulus for place in range(count))


def to_number(digits: bytes, modulus: int) -> int:
    return sum(digit * modulus**place for place, digit in enumerate(digits))


def _regroup(groups: np.ndarray, base: int, new_base: int, places: int) -> np.ndarray:
    """Write each row, a number with its least significant digit first, in another base."""
    values = np.zeros(len(groups), np.uint32)
    for column in groups.T[::-1]:
        values = values * base + column
    result = np.empty((len(groups), places), np.uint8)
    for place in range(places):
        rest = values // new_base
        result[:, place] = values - rest * new_base
        values = rest
    return result.ravel()


def mask(digits: np.ndarray, modulus: int, key: bytes, sign: int = 1) -> np.ndarray:
    """Add keyed digits (or subtract them: sign −1). Packed bytes alone are biased, which would give an image away."""
    pad = (keystream.words(key, "mask", len(digits)) % modulus).astype(np.int16)
    return ((digits + sign * pad) % modulus).astype(np.uint8)
