"""The tile: 128 × 128 cells, whose Fourier coefficients in one ring are the symbols. Some are pilots, known to all."""

from functools import cache

import numpy as np

from stegra.crypto import keystream

SIDE = 128
PILOTS, CODED = 512, 4096
SYMBOLS = PILOTS + CODED
RINGS = 8
"""The symbols are in order of frequency, and those in each of so many equal runs suffer about alike."""

_PUBLIC = b"stegra tile"
_LOWEST = 18  # cycles a tile. Below, a photo is strong and the eye is keen; the ring ends at 43


@cache
def frequencies() -> tuple[np.ndarray, np.ndarray]:
    """Cycles a tile, down and across, of each pair of symbols. None is on an axis, where a photo's edges are."""
    down, across = np.mgrid[1 - SIDE // 2 : SIDE // 2, 1 : SIDE // 2].reshape(2, -1)
    squares = down * down + across * across
    usable = np.flatnonzero((down != 0) & (squares >= _LOWEST**2))
    chosen = usable[np.argsort(squares[usable], kind="stable")][: SYMBOLS // 2]
    return down[chosen], across[chosen]


@cache
def _places_and_signs() -> tuple[np.ndarray, np.ndarray]:
    """The symbol of each pilot and then of each coded bit, and each symbol's sign for a bit of 0."""
    signs = 1 - 2.0 * (keystream.words(_PUBLIC, "signs", SYMBOLS) & 1)
    return keystream.permutation(_PUBLIC, "places", SYMBOLS), signs.astype(np.float32)


def pilots() -> np.ndarray:
    """[SYMBOLS]: ±1 at the pilots, and 0 elsewhere."""
    return _modulated(np.zeros(CODED))


def symbols_of(word: np.ndarray) -> np.ndarray:
    """Coded bits -> [SYMBOLS] of ±1."""
    return _modulated(1 - 2.0 * word)


def _modulated(coded: np.ndarray) -> np.ndarray:
    places, signs = _places_and_signs()
    symbols = np.ones(SYMBOLS, np.float32)
    symbols[places[PILOTS:]] = coded
    return symbols * signs


def coded_part(symbols: np.ndarray) -> np.ndarray:
    """[SYMBOLS] -> [CODED], above zero for a bit of 0."""
    places, signs = _places_and_signs()
    return (symbols * signs)[places[PILOTS:]]


def pattern(symbols: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The tile, repeated to fill `shape`. Its mean square is that of the symbols."""
    spectrum = np.zeros((SIDE, SIDE // 2 + 1), np.complex64)
    spectrum[frequencies()] = symbols.astype(np.float32).view(np.complex64)
    tile = np.fft.irfft2(spectrum, norm="forward") / np.float32(np.sqrt(2 * SYMBOLS))
    return np.pad(tile, [(0, max(length - SIDE, 0)) for length in shape], "wrap")[: shape[0], : shape[1]]


def folded(plane: np.ndarray) -> np.ndarray:
    """The sum of a plane's tiles."""
    padded = np.pad(plane, [(0, -length % SIDE) for length in plane.shape])
    return padded.reshape(len(padded) // SIDE, SIDE, -1, SIDE).sum(axis=(0, 2))


def symbols_in(plane: np.ndarray) -> np.ndarray:
    """[SYMBOLS], on no particular scale, of a plane of cells whose corner is a tile's."""
    return np.fft.rfft2(folded(plane))[frequencies()].astype(np.complex64).view(np.float32)
