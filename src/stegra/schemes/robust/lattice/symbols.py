"""Bits as keyed, dithered lattices of spread coefficients (spread-transform dither modulation), under a polar code."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from stegra.coding import correction
from stegra.coding.polar import PolarCode, polar_code
from stegra.crypto import keystream
from stegra.schemes.robust.lattice.spectrum import SIDE


@dataclass(frozen=True)
class Frame:
    bytes: int
    symbols: int
    spread: int
    """Coefficients for each symbol. The freedom among them lets a change keep out of the sky."""
    least_pixels: int


FRAMES = (
    Frame(104, 2048, 2, 360 * 360),
    Frame(104, 2048, 6, 700_000),
    Frame(258, 4096, 2, 480 * 480),
    Frame(258, 4096, 4, 700_000),
    Frame(600, 8192, 6, 1_900_000),
)
STEPS = (14, 17, 20, 23, 26, 30, 35, 42, 50)
"""The lattice's period. The reader tries each."""

_LOWEST = 400  # coefficients that are left out: the eye sees them, and a slight change of contrast moves them far
_COMPENSATION = 0.9  # a symbol goes only this share of the way to its lattice point (Costa's scheme)
_BLURS = np.concatenate([np.arange(-0.06, 0.1, 0.02), np.arange(0.1, 0.75, 0.04)]).astype(np.float32)
_PATHS = 16
_ATTEMPTS = 3


def aspects(shape: tuple[int, ...]) -> list[int]:
    """The two whole numbers nearest to log₂(width / height), the nearer first: resizing may carry it across."""
    exact = min(max(math.log2(shape[1] / shape[0]), -2), 2)
    return sorted({math.floor(exact), math.ceil(exact)}, key=lambda aspect: abs(aspect - exact))


@cache
def _by_frequency(aspect: int) -> tuple[np.ndarray, np.ndarray]:
    """The places of the spectrum from the lowest frequency up, and their squared frequencies."""
    row, column = np.mgrid[:SIDE, :SIDE].reshape(2, -1)
    squares = (row * row << 2 + aspect) + (column * column << 2 - aspect)
    order = np.sort(squares * SIDE**2 + np.arange(SIDE**2)) % SIDE**2
    return order, squares[order]


class Lattice:
    def __init__(self, frame: Frame, aspect: int, key: bytes) -> None:
        self.frame = frame
        count = frame.symbols * frame.spread
        name = f"{frame.bytes} {aspect}"
        order, squares = _by_frequency(aspect)
        shuffle = _LOWEST + keystream.permutation(key, f"places {name}", count).reshape(frame.spread, -1)
        self.places = order[shuffle]
        self._height = (squares[shuffle] / squares[_LOWEST + count]).astype(np.float32)
        signs = 1 - 2.0 * (keystream.words(key, f"signs {name}", count) & 1).reshape(frame.spread, -1)
        self.signs = (signs / math.sqrt(frame.spread)).astype(np.float32)
        self._dither = (keystream.words(key, f"dither {name}", frame.symbols) / 2**32).astype(np.float32)

    def project(self, spectrum: np.ndarray) -> np.ndarray:
        return (spectrum.take(self.places) * self.signs).sum(axis=0)

    def encode(self, sealed: bytes) -> np.ndarray:
        return self._code().word_of(np.unpackbits(np.frombuffer(sealed, np.uint8)))

    def aim(self, symbols: np.ndarray, word: np.ndarray, step: float) -> np.ndarray:
        phases = symbols / step - self._dither - word / 2
        return symbols + _COMPENSATION * step * (np.rint(phases) - phases)

    def decodings(self, spectrum: np.ndarray, least_coherence: float = 0) -> Iterator[tuple[bytes, float, float]]:
        """The likeliest readings, their steps, and their coherence: 1 on the lattice, and 0 with any other key.

        A resizing filter weakens the higher frequencies. Several amounts of that are tried, and undone.
        """
        symbols = (spectrum.take(self.places) * self.signs * np.exp(_BLURS[:, None, None] * self._height)).sum(axis=1)
        periods = symbols / np.array(STEPS, np.float32)[:, None, None] - self._dither
        phases = np.float32(2 * np.pi) * periods.reshape(-1, self.frame.symbols)
        coherence = np.cos(2 * phases).mean(axis=1)
        for best in np.argsort(-coherence)[:_ATTEMPTS]:
            if coherence[best] > max(3.5 / math.sqrt(self.frame.symbols), least_coherence):
                code = self._code()
                step = STEPS[best // len(_BLURS)]
                for word in correction.likeliest_words(np.cos(phases[best]), code.message_outputs(), _PATHS):
                    yield np.packbits(code.free_digits(word)).tobytes(), step, float(coherence[best])

    def _code(self) -> PolarCode:
        """The syndrome code turned round: its message is all zeros, and what it leaves free is the information."""
        return polar_code(self.frame.symbols, self.frame.symbols - 8 * self.frame.bytes, 2)
