"""Which way up a picture is read, and its salt. Both are the signs of its own broadest features.

A salt that was written into the picture would need a public lattice, which would prove the message to anyone. These
signs are mostly far from zero already, and the two or three that are not are moved. Some photos are so by nature.
"""

from dataclasses import dataclass

import numpy as np

COUNTS = (11, 11)
"""The corner of the spectrum that holds them."""

_ROWS, _COLUMNS = np.nonzero(np.add(*np.indices(COUNTS)) <= 10)
_PLACES = _ROWS[1:], _COLUMNS[1:]
_MARGIN = 24


@dataclass(frozen=True)
class Turn:
    """The one of the eight flips and turns after which c(0,1) ≥ c(1,0) ≥ 0."""

    flip_rows: bool
    flip_columns: bool
    transpose: bool

    @classmethod
    def of(cls, spectrum: np.ndarray) -> "Turn":
        down, across = float(spectrum[1, 0]), float(spectrum[0, 1])
        return cls(down < 0, across < 0, abs(down) > abs(across))

    def __call__(self, spectrum: np.ndarray) -> np.ndarray:
        return self._flipped(spectrum).T if self.transpose else self._flipped(spectrum)

    def back(self, spectrum: np.ndarray) -> np.ndarray:
        return self._flipped(spectrum.T if self.transpose else spectrum)

    def plane(self, plane: np.ndarray) -> np.ndarray:
        flipped = plane[:: -1 if self.flip_rows else 1, :: -1 if self.flip_columns else 1]
        return flipped.T if self.transpose else flipped

    def shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape[::-1] if self.transpose else shape

    def _flipped(self, spectrum: np.ndarray) -> np.ndarray:
        flipped = spectrum.copy()
        flipped[1::2] *= -1 if self.flip_rows else 1
        flipped[:, 1::2] *= -1 if self.flip_columns else 1
        return flipped


def salt(turned: np.ndarray) -> bytes:
    return b"robust" + (turned[_PLACES] > 0).tobytes()


def may_be_anchored(spectrum: np.ndarray) -> bool:
    """False for a picture that cannot hold a readable message: the noise of sending never comes near this margin."""
    return bool(np.abs(spectrum[_PLACES]).min() > _MARGIN / 3)


def looks_anchored(spectrum: np.ndarray) -> bool:
    """Whether none of the salt's coefficients lies near zero, and more lie at the margin than chance would put there.

    Near zero, a photo's coefficients are spread about evenly. Anchoring moves all below the margin onto it.
    """
    small = np.abs(spectrum[_PLACES]) / _MARGIN
    small = small[small < 2.5]
    at_margin = np.count_nonzero(np.abs(small - 1) < 1 / 6)
    likelihood_ratio = 3.5**at_margin * 0.865 ** (len(small) - at_margin)
    return bool(small.min(initial=1) > 0.6 and likelihood_ratio > 40)


def anchored(spectrum: np.ndarray) -> np.ndarray:
    """The nearest spectrum whose turn and salt are safe from noise."""
    safe = spectrum.copy()
    safe[_PLACES] = np.copysign(np.maximum(np.abs(spectrum[_PLACES]), _MARGIN), spectrum[_PLACES])
    weaker, stronger = sorted([(0, 1), (1, 0)], key=lambda place: abs(safe[place]))
    safe[stronger] = np.copysign(max(abs(safe[stronger]), 1.02 * abs(safe[weaker]) + 2 * _MARGIN), safe[stronger])
    return safe


def shortfall(wanted: np.ndarray, now: np.ndarray) -> np.ndarray:
    """The change that `now` still needs, if it is not well on the way to having the turn and salt of `wanted`."""
    change = np.zeros_like(now)
    signs = np.sign(wanted[_PLACES])
    change[_PLACES] = np.where(signs * now[_PLACES] < 0.7 * _MARGIN, wanted[_PLACES] - now[_PLACES], 0)
    lead, lead_now = (abs(spectrum[0, 1]) - abs(spectrum[1, 0]) for spectrum in (wanted, now))
    if lead_now * np.sign(lead) < min(0.7 * abs(lead), 0.014 * abs(wanted[0, 1]) + _MARGIN):
        change[0, 1], change[1, 0] = wanted[0, 1] - now[0, 1], wanted[1, 0] - now[1, 0]
    return change
