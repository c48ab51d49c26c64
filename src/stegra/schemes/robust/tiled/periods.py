"""Find the tile's two period vectors, as peaks of a whitened picture's autocorrelation."""

from itertools import combinations, product

import numpy as np

from stegra.schemes.robust.planes import eroded, local_mean

SHORTEST, LONGEST = 72, 330
"""The periods that are looked for, in samples."""

_BAND = (0.06, 0.45)  # cycles a sample
_PEAKS = 12
_CANDIDATES = 3
_LEAST_SCORE = 5.5  # about the best that chance gives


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
        stretched = [basis for pair in combinations(peaks, 2) if _is_plausible(basis := np.stack(pair, axis=1))]
        found: list[np.ndarray] = []
        for basis in sorted([*squares, *stretched], key=self._score, reverse=True):
            if len(found) == _CANDIDATES or self._score(basis) < _LEAST_SCORE:
                break
            if not any(_is_same_grid(basis, other) for other in found):
                found.append(self._refined(basis))
        return found

    def _peaks(self) -> list[np.ndarray]:
        places = np.argwhere((self.scores == self._nearby) & (self.scores > 3))[:, ::-1]
        lags = places - self._middle
        lengths = np.hypot(*lags.T)
        is_first_of_two = lags @ (1, 4 * LONGEST) > 0
        places = places[is_first_of_two & (lengths >= SHORTEST) & (lengths <= LONGEST)]
        highest = places[np.argsort(-self.scores[places[:, 1], places[:, 0]])[:_PEAKS]]
        return [summit[0] for place in highest if (summit := self._summit(place - self._middle))]

    def _score(self, basis: np.ndarray) -> float:
        """The evidence of the two periods, their sum and their difference."""
        places = [self._place(basis @ multiples) for multiples in ((1, 0), (0, 1), (1, 1), (1, -1))]
        return sum(float(self._nearby[place]) for place in places if place) / 2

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
        x, y = np.rint(lag).astype(int) + self._middle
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
    radii = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]))
    return (relative - 1) * ((radii > _BAND[0]) & (radii < _BAND[1]))


def _standardised(circular: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A lag's noise grows as the root of the area that overlaps itself."""
    reaches = [min(length - 24, (padded - 1) // 2) for length, padded in zip(shape, circular.shape, strict=True)]
    down, across = (np.arange(-reach, reach + 1) for reach in reaches)
    overlap = np.outer(1 - np.abs(down) / shape[0], 1 - np.abs(across) / shape[1]).astype(np.float32)
    scores = circular[down][:, across] / np.sqrt(overlap)
    return scores / (np.median(np.abs(scores[::5, ::5])) / 0.6745 + np.float32(1e-12))


def _is_plausible(basis: np.ndarray) -> bool:
    """Whether it is a square that has been stretched to less than twice its width."""
    longer, shorter = np.linalg.svd(basis, compute_uv=False)
    return bool(longer < 1.9 * shorter)


def _is_same_grid(basis: np.ndarray, other: np.ndarray) -> bool:
    multiples = np.linalg.solve(other, basis)
    whole = np.rint(multiples)
    return bool(np.abs(multiples - whole).max() < 0.01 and round(abs(np.linalg.det(whole))) == 1)
