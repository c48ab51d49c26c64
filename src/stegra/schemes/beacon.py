"""A copy of a StegOT image's salt and header that survives what its picture survives.

Two smooth colour differences of some patches are each moved to one of two interleaved lattices (dither modulation). A
polar code protects the bits. Reading needs no model, and finding the frame needs no key.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from stegra.carriers.pixels import Pixels
from stegra.coding import correction, digits
from stegra.coding.correction import CHECKSUM_BYTES
from stegra.container import locks
from stegra.container.locks import HEAD_DIGITS, SALT_DIGITS, Lock
from stegra.crypto import keys, keystream
from stegra.crypto.credentials import Credential
from stegra.errors import NoMessageError
from stegra.imaging.files import ImageFile
from stegra.imaging.formats.bitmap import Bitmap

FEWEST_PATCHES = 512

_HEADER_BYTES = 17
_ANY_HEADS = (1, 2, 3, 4)  # a passphrase, or up to three recipients
_PUBLIC_KEY = b"stegra beacon"
_STEP = 12
_CODED = 2048
_MOST_PATCHES = 4096
_PATHS = 32
_LEAST_EVIDENCE = 3.5  # in standard deviations of an image without a beacon

_WINDOW = np.sin(np.pi * (np.arange(8) + 0.5) / 8) / 2
_COLOURS = np.array([[1, 0, -1] / np.sqrt(2), [1, -2, 1] / np.sqrt(6)])
PATTERNS = np.einsum("y,x,kc->yxck", _WINDOW, _WINDOW, _COLOURS).reshape(192, 2).astype(np.float32)
"""Orthonormal. They are blind to grey, and smooth, so that resampling changes their readings little."""


@dataclass(frozen=True)
class Beacon:
    places: np.ndarray
    """The numbers of its patches, rising."""
    phases: np.ndarray
    """[patches, 2]: where each reading belongs within a step, as a share of it."""
    patterns = PATTERNS

    @classmethod
    def of(cls, header: bytes, lock: Lock, usable: np.ndarray) -> "Beacon":
        salt = digits.to_number(lock.salt, 3).to_bytes(_salt_bytes(lock.heads), "little")
        frame = correction.with_checksum(salt + keys.seal(_sealing(lock.key), header, b""))
        word = correction.encode_frame(frame, _CODED)
        places, dither, bits = _layout(usable)
        rising = places.argsort()
        return cls(places[rising], (dither + word[bits] / 2)[rising])

    def shortfalls(self, places: np.ndarray, readings: np.ndarray) -> np.ndarray:
        """What takes the readings [n, 2] of these patches to the nearest that they may have."""
        index = np.searchsorted(self.places, places).clip(max=len(self.places) - 1)
        steps = (self.phases[index] - readings / _STEP + 0.5) % 1 - 0.5
        return (_STEP * steps * (self.places[index] == places)[:, None]).astype(np.float32)


def fits(usable: np.ndarray, lock: Lock) -> bool:
    return len(usable) >= FEWEST_PATCHES and lock.heads in _ANY_HEADS


def find(file: ImageFile | None, credential: Credential) -> tuple[bytes, bytes] | None:
    """The header and the image's key."""
    heads = _ANY_HEADS[1:] if isinstance(credential, tuple) else _ANY_HEADS[:1]
    return _opened(file, heads, locks.key_search(credential))


def reads_back(file: ImageFile, lock: Lock) -> bool:
    return _opened(file, [heads for heads in _ANY_HEADS if heads == lock.heads], lock.known) is not None


def is_in(file: ImageFile | None) -> bool:
    """Under any key."""
    return any(_frames(file, _ANY_HEADS))


def erased(file: Bitmap) -> bytes:
    """The file with its readings moved to random phases. Without its salt, the picture is lost."""
    carrier = Pixels(file, fold=False)
    random = np.random.default_rng()
    places = _layout(carrier.whole_patches())[0]
    moves = (_STEP * random.uniform(-0.5, 0.5, (len(places), 2)) @ PATTERNS.T).reshape(-1, 8, 8, 3)
    pixels = carrier.planes.copy()
    at = _samples_of(places, pixels)
    pixels[at] = np.floor(pixels[at] + moves + random.random(moves.shape)).clip(0, 255)
    return carrier.write(pixels.ravel())


def _opened(file: ImageFile | None, heads: Sequence[int], key_search: locks.KeySearch) -> tuple[bytes, bytes] | None:
    for salt, sealed in _frames(file, heads):
        further = (salt[start : start + HEAD_DIGITS] for start in range(SALT_DIGITS, len(salt), HEAD_DIGITS))
        for key in key_search(iter([salt[:SALT_DIGITS], *further])):
            with suppress(NoMessageError):
                return keys.unseal(_sealing(key), sealed, b""), key
    return None


def _frames(file: ImageFile | None, heads: Sequence[int]) -> Iterator[tuple[bytes, bytes]]:
    """The salt's digits and the sealed header, if the checksum holds for a salt of one of these lengths."""
    if not isinstance(file, Bitmap) or file.colour_channels != 3 or file.samples.dtype != np.uint8:
        return
    carrier = Pixels(file, fold=False)
    usable = carrier.whole_patches()
    if len(usable) < FEWEST_PATCHES:
        return
    places, dither, bits = _layout(usable)
    readings = carrier.planes[_samples_of(places, carrier.planes)].reshape(-1, 192) @ PATTERNS
    angles = 2 * np.pi * (readings / _STEP - dither)
    if np.cos(2 * angles).sum() < _LEAST_EVIDENCE * np.sqrt(angles.size / 2):
        return
    llrs = np.bincount(bits.ravel(), np.cos(angles).ravel(), _CODED)
    for count in heads:
        salt_bytes = _salt_bytes(count)
        size = salt_bytes + _HEADER_BYTES + keys.TAG_BYTES + CHECKSUM_BYTES
        if frame := correction.decode_frame(llrs, size, _PATHS):
            salt = digits.from_number(int.from_bytes(frame[:salt_bytes], "little"), 3, _salt_digits(count))
            yield salt, frame[salt_bytes:-CHECKSUM_BYTES]
            return


def _layout(usable: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The patches [n], and for each of their readings [n, 2] its dither and the number of its coded bit."""
    places = usable[keystream.permutation(_PUBLIC_KEY, "patches", len(usable))[:_MOST_PATCHES]]
    dither = keystream.words(_PUBLIC_KEY, "dither", 2 * len(places)) / 2**32
    bits = np.resize(keystream.permutation(_PUBLIC_KEY, "bits", _CODED), 2 * len(places))
    return places, dither.reshape(-1, 2), bits.reshape(-1, 2)


def _samples_of(places: np.ndarray, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The index that makes `pixels` [patches, 8, 8, 3]."""
    rows, columns = np.divmod(places, pixels.shape[1] // 8)
    within = np.arange(8)
    return 8 * rows[:, None, None] + within[:, None], 8 * columns[:, None, None] + within


def _salt_digits(heads: int) -> int:
    return SALT_DIGITS + (heads - 1) * HEAD_DIGITS


def _salt_bytes(heads: int) -> int:
    return -(-(3 ** _salt_digits(heads)).bit_length() // 8)


def _sealing(key: bytes) -> bytes:
    return keys.subkey(key, "beacon")
