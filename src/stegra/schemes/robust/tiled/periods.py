"""Find the tile's two period vectors, as peaks of a whitened picture's autocorrelation."""

import math
from itertools import combinations, product

import numpy as np

from stegra.schemes.robust.planes import eroded, local_mean

SHORTEST, LONGEST = 72, 330
"""The periods that are looked for, in samples."""

_BAND = (0.06, 0.45)  # cycles a sample
_BESIDE_AN_AXIS = 0.005
_OF_DIAGONALS = np.array([[1, -1], [1, 1]]) / 2  # a square from its diagonals, whose peaks may be the clearer
_NEAREST = np.array([[1.0, 0, 1, 1], [0, 1, 1, -1]])
_PEAKS = 20
_APART = 6  # samples. A nearer peak is a side lobe, or lies on the same ridge
_CANDIDATES = 6
_STRETCH = 1.9
_LEAST_SCORE = 6  # a little over the best that chance gives
_IF_STRETCHED = 0.75  # few photos are, and there are many more pairs of peaks to fit by chance


class Autocorrelation:
    def __init__(self, residual: np.ndarray) -> None:
        shape = [-(-min(2 * length, length + LONGEST) // 64) * 64 for length in residual.shape]
        self.scores = _standardised(np.fft.irfft2(_flattened_power(residual, shape), shape), residual.shape)
        """In standard deviations, with the lag (0, 0) in the middle."""
        self._middle = np.array(self.scores.shape[::-1]) // 2
        self._nearby = -eroded(-self.scores)

    def bases(self) -> list[np.ndarray]:
        """The likeliest [2, 2], whose columns are the period vectors as (x, y)."""
        peaks = self._peaks()
        squares = [np.array([[x, -y], [y, x]]) for x, y in peaks]
        squares += [square @ _OF_DIAGONALS for square in squares if np.hypot(*square[0]) > 1.42 * SHORTEST]
        stretched = [basis for pair in combinations(peaks, 2) if _is_plausible(basis := np.stack(pair, axis=1))]
        found: list[np.ndarray] = []
        scored = [(self._score(basis), basis) for basis in squares]
        scored += [(_IF_STRETCHED * self._score(basis), basis) for basis in stretched]
        for score, basis in sorted(scored, key=lambda pair: -pair[0]):
            if len(found) == _CANDIDATES or score < _LEAST_SCORE:
                break
            if not any(_is_same_grid(basis, other) for other in found):
                found.append(self._refined(basis))
        return found

    def _peaks(self) -> list[np.ndarray]:
        places = np.argwhere((self.scores == self._nearby) & (self.scores > 3))[:, ::-1]
        lags = places - self._middle
        lengths = np.hypot(*lags.T)
        is_first_of_two = lags @ (1, 4 * LONGEST) > 0
        lags = lags[is_first_of_two & (lengths >= SHORTEST) & (lengths <= LONGEST)]
        lags = lags[np.argsort(-self.scores[tuple((lags + self._middle).T[::-1])])]
        peaks: list[np.ndarray] = []
        while len(lags) and len(peaks) < _PEAKS:
            if summit := self._summit(lags[0]):
                peaks.append(summit[0])
            lags = lags[np.abs(lags - lags[0]).max(axis=1) > _APART]
        return peaks

    def _score(self, basis: np.ndarray) -> float:
        """The evidence of the two periods, their sum and their difference.

        Four equal peaks count for more than one high one, which a row of windows or of text would give.
        """
        places = map(self._place, (basis @ _NEAREST).T)
        return sum(math.sqrt(max(self._nearby[place], 0)) for place in places if place) ** 2 / 8

    def _refined(self, basis: np.ndarray) -> np.ndarray:
        """Least squares over ever more distant peaks, each of which divides the error by its distance."""
        for reach in (1, 2, 3):
            moments, products = 0.1 * np.eye(2), 0.1 * basis
            for multiples in product(range(reach + 1), range(-reach, reach + 1)):
                if multiples > (0, 0) and (summit := self._summit(basis @ multiples)):
                    lag, height = summit
                    weight = max(height - 2.5, 0) ** 2
                    moments += weight * np.outer(multiples, multiples)
                    products += weight * np.outer(lag, multiples)
            basis = products @ np.linalg.inv(moments)
        return basis

    def _place(self, lag: np.ndarray) -> tuple[int, int] | None:
        x, y = (round(part) + middle for part, middle in zip(lag.tolist(), self._middle.tolist(), strict=True))
        return (y, x) if 2 <= y < len(self.scores) - 2 and 2 <= x < self.scores.shape[1] - 2 else None

    def _summit(self, lag: np.ndarray) -> tuple[np.ndarray, float] | None:
        """The highest point within a sample of `lag`, to a fraction of a sample, and its height."""
        if not (place := self._place(lag)):
            return None
        around = self.scores[place[0] - 1 : place[0] + 2, place[1] - 1 : place[1] + 2]
        y, x = np.add(place, divmod(int(around.argmax()), 3)) - 1
        fraction = [vertex(self.scores[y, x - 1 : x + 2]), vertex(self.scores[y - 1 : y + 2, x])]
        return np.array([x, y]) - self._middle + fraction, float(self.scores[y, x])


def vertex(heights: np.ndarray) -> float:
    """Of the parabola through three heights, from the middle one."""
    before, middle, after = heights
    return float(np.clip((after - before) / max(2 * (2 * middle - before - after), 1e-9), -0.5, 0.5))


def _flattened_power(residual: np.ndarray, shape: list[int]) -> np.ndarray:
    """The periodogram over its own local mean. It is capped, or a fence or a brick wall would drown the rest."""
    power = np.square(np.abs(np.fft.rfft2(residual, shape)))
    relative = np.minimum(power / (local_mean(power, 16) + np.float32(1e-12)), 10)
    down, across = np.abs(np.fft.fftfreq(shape[0]))[:, None], np.fft.rfftfreq(shape[1])
    radii = np.hypot(down, across)
    is_off_the_axes = (down > _BESIDE_AN_AXIS) & (across > _BESIDE_AN_AXIS)  # lines of text and borders lie on them
    return (relative - 1) * ((radii > _BAND[0]) & (radii < _BAND[1]) & is_off_the_axes)


def _standardised(circular: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A lag's noise grows as the root of the area that overlaps itself."""
    reaches = [min(length - 24, (padded - 1) // 2) for length, padded in zip(shape, circular.shape, strict=True)]
    down, across = (np.arange(-reach, reach + 1) for reach in reaches)
    overlap = np.outer(1 - np.abs(down) / shape[0], 1 - np.abs(across) / shape[1]).astype(np.float32)
    scores = circular[down][:, across] / np.sqrt(overlap)
    return scores / (np.median(np.abs(scores[::5, ::5])) / 0.6745 + np.float32(1e-12))


def _is_plausible(basis: np.ndarray) -> bool:
    """Whether it is a square that has been stretched to less than twice its width."""
    (a, b), (c, d) = basis.tolist()
    squares, area = a * a + b * b + c * c + d * d, abs(a * d - b * c)  # of the singular values: σ₁² + σ₂², and σ₁σ₂
    return squares < (_STRETCH + 1 / _STRETCH) * area


def _is_same_grid(basis: np.ndarray, other: np.ndarray) -> bool:
    multiples = np.linalg.solve(other, basis)
    whole = np.rint(multiples)
    return bool(np.abs(multiples - whole).max() < 0.01 and round(abs(np.linalg.det(whole))) == 1)
