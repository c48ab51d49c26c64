"""Choose the period and the strength of a mark for one photo, by trying them on simulated sends."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from stegra.imaging.sizes import Size, scaled
from stegra.schemes.robust import channel
from stegra.schemes.robust.planes import fitted, resized, size_of
from stegra.schemes.robust.tiled import tile
from stegra.schemes.robust.tiled.masking import Mask
from stegra.schemes.robust.tiled.whitening import whitened

_FINE, _USUAL, _COARSE, _COARSEST = 152, 185, 222, 260  # periods, in pixels of the photo once it has been sent
_WEAKEST, _STRONGEST = 1.0, 3.6
_FAINT, _LIMIT = 0.7, 1.1  # in a sky. JPEG flattens less than the first, and the eye finds more than the second
_MARGIN = 1.0  # dB
_FINDABLE = -1.5  # dB. With less, a crop may lose the tiles' period before it loses even the smallest frame
_ROUNDS = 3
_CANCELLATION = 0.4
_RATIOS = (1.91, 4 / 5)  # of width to height, the extremes that social sites crop to
_FEWEST_TILES = 1.8  # along the short side


@dataclass(frozen=True)
class Setting:
    period: int = _USUAL
    strength: float = _WEAKEST
    in_a_sky: float = _FAINT


@dataclass(frozen=True)
class Trial:
    setting: Setting
    change: np.ndarray
    """To the luma, as a plane of cells."""
    sent: float
    """The margin in dB that is left after the worst send of the whole photo."""
    filtered: float
    """The same, after a change of brightness."""
    half: float
    """The same, of the worst crop of the sent photo."""

    @property
    def whole(self) -> float:
        return min(self.sent, self.filtered)

    @property
    def margin(self) -> float:
        return min(self.whole, self.half)


class Shaping:
    def __init__(
        self, luma: np.ndarray, wet: np.ndarray | None, is_sideways: bool, symbols: np.ndarray, least_snr: float
    ) -> None:
        """`is_sideways` if a viewer gives the photo a quarter turn."""
        self._ratios = [1 / ratio if is_sideways else ratio for ratio in _RATIOS]
        self._sent_size = fitted(size_of(luma), channel.LONG_SIDE)
        self._luma = resized(luma, self._sent_size)
        self._shrinking = max(luma.shape) / max(self._sent_size)
        self._dry = None if wet is None else resized(~wet * np.uint8(255), self._sent_size) / 255
        self._symbols, self._least_snr = symbols, least_snr
        self._wanted = max(_MARGIN, _FINDABLE - least_snr)
        self._cells = cache(self._cells_and_mask)

    def best(self) -> Trial | None:
        """The faintest mark with a margin. Failing that, one that at least survives being sent."""
        if min(self._size(_FINE)) < _FEWEST_TILES * tile.SIDE:
            return None
        first = self._tried(Setting())
        if first.margin < self._wanted - 1:
            # Cropping a busy photo wants more tiles. Compressing a smooth one wants lower frequencies.
            other = self._tried(Setting(_FINE if first.half < first.whole else _COARSE))
            first = max(first, other, key=lambda trial: trial.margin)
        trial = self._strengthened(first)
        if trial.margin < self._wanted - 0.5:
            bolder = [replace(trial.setting, in_a_sky=_LIMIT)]
            if trial.whole < trial.half - 1:
                bolder.append(Setting(_COARSEST, _LIMIT, _LIMIT))
            trial = self._strengthened(max(map(self._tried, bolder), key=lambda trial: trial.margin))
        return trial if trial.sent >= 0 else None

    def _strengthened(self, trial: Trial) -> Trial:
        """Until it has the margin, or the mask's limits leave little to gain."""
        for _ in range(_ROUNDS):
            if trial.margin >= self._wanted or trial.setting.strength == _STRONGEST:
                break
            decibels = self._wanted + 0.4 - trial.margin
            strength = min(trial.setting.strength * 10 ** (decibels / 20), _STRONGEST)
            before, trial = trial, self._tried(replace(trial.setting, strength=strength))
            if trial.margin < before.margin + decibels / 4:
                break
        return trial

    def _size(self, period: int) -> Size:
        """In cells."""
        return scaled(self._sent_size, tile.SIDE / period)

    def _cells_and_mask(self, period: int) -> tuple[np.ndarray, Mask]:
        cells = resized(self._luma, self._size(period))
        return cells, Mask(cells)

    def _tried(self, setting: Setting) -> Trial:
        cells, mask = self._cells(setting.period)
        amplitudes = mask.amplitudes(setting.strength, setting.in_a_sky)
        if self._dry is not None:
            amplitudes *= resized(self._dry, size_of(cells))
        plain = tile.symbols_in(whitened(cells + amplitudes * tile.pattern(self._symbols, cells.shape)))
        change = amplitudes * tile.pattern(_informed(self._symbols, plain), cells.shape)
        marked = self._luma + resized(change, self._sent_size)

        def residual(luma: np.ndarray) -> np.ndarray:
            return whitened(resized(luma, size_of(cells)))

        def margin(residuals: Iterable[np.ndarray]) -> float:
            return min(_snr(residual, self._symbols) for residual in residuals) - self._least_snr

        once, *harsher = map(residual, channel.sends(marked, self._shrinking))
        crops = (once * kept for kept in _crops(once.shape, self._ratios))
        return Trial(setting, change, margin(harsher), margin(map(residual, channel.filtered(marked))), margin(crops))


def _interference(received: np.ndarray, symbols: np.ndarray) -> np.ndarray:
    """[rings, symbols]: what is received besides the symbols, in units of each ring's gain."""
    received, symbols = received.reshape(tile.RINGS, -1), symbols.reshape(tile.RINGS, -1)
    gains = np.maximum((received * symbols).mean(axis=1, keepdims=True), 1e-3 * received.std() + 1e-12)
    return received / gains - symbols if received.any() else 1e3 * symbols


def _informed(symbols: np.ndarray, received: np.ndarray) -> np.ndarray:
    """Improved spread spectrum (Malvar and Florêncio): cancel some of the photo's own share in each symbol.

    Not all, since that takes power, and a crop has another share. The result has the power of `symbols`.
    """
    host = _interference(received, symbols)
    share = _CANCELLATION / (_CANCELLATION + np.square(host).mean(axis=1, keepdims=True))
    informed = symbols - (share * host).ravel()
    return informed / informed.std()


def _snr(residual: np.ndarray, symbols: np.ndarray) -> float:
    """In dB: that of one Gaussian channel with the mean capacity of the rings."""
    ratios = 1 / np.square(_interference(tile.symbols_in(residual), symbols)).mean(axis=1)
    return float(10 * np.log10(np.expm1(np.log1p(ratios).mean())))


def _crops(shape: tuple[int, ...], ratios: list[float]) -> list[np.ndarray]:
    """Masks of half the area, along each side and in each corner. And of the middle in each ratio that leaves less."""
    y, x = np.arange(shape[0])[:, None] / shape[0], np.arange(shape[1]) / shape[1]
    corners = [(down < 0.707) & (across < 0.707) for down in (y, 1 - y) for across in (x, 1 - x)]
    widths = [ratio * shape[0] / shape[1] for ratio in ratios]  # at the full height, as a share of the photo's
    middles = [np.abs(x - 0.5) < width / 2 for width in widths if width < 0.5]
    middles += [np.abs(y - 0.5) < 0.5 / width for width in widths if width > 2]
    return [y < 0.5, y >= 0.5, x < 0.5, x >= 0.5, *corners, *middles]
