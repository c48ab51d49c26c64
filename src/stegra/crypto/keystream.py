"""Keyed randomness that is the same on every machine and in every version."""

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

from stegra.crypto.keys import subkey


def words(key: bytes, label: str, count: int) -> np.ndarray:
    """`count` 32-bit words of the ChaCha20 keystream that belongs to this key and label."""
    cipher = Cipher(algorithms.ChaCha20(subkey(key, label), bytes(16)), mode=None)
    return np.frombuffer(cipher.encryptor().update(bytes(4 * count)), "<u4")


def permutation(key: bytes, label: str, count: int) -> np.ndarray:
    """0 … count − 1, sorted by their keystream words, and of equals the smaller first."""
    tagged = words(key, label, count).astype(np.uint64) << 32 | np.arange(count, dtype=np.uint64)
    tagged.sort()
    return (tagged & 0xFFFFFFFF).view(np.int64)
