"""How far one image lies from another. Images are [height, width, channels], on 0–255."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from stegra.support.threads import parallel_map

LUMA = np.array([65.481, 128.553, 24.966]) / 255
"""BT.601 studio-range Y without its offset of 16, as the StegOT paper measures it."""


def colour_metric(luma_weight: float) -> np.ndarray:
    """[3, 3], for a pixel's error: it counts in RGB, and so many times more in luma, where the eye looks."""
    return (np.eye(3) + luma_weight * np.outer(LUMA, LUMA) / (LUMA @ LUMA)) / 3


COLOUR_METRIC = colour_metric(6)
"""What the coded pictures minimise."""

_WINDOW = 7
_STRIP = 128  # rows at a time, so that a large image needs little memory


@dataclass(frozen=True)
class Errors:
    psnr: float
    psnr_y: float
    mse: float
    rmse: float
    mae: float


def psnr(mse: float) -> float:
    """Eq. 12 of the DCT paper. Infinite for equal images."""
    return 10 * math.log10(255**2 / mse) if mse else math.inf


def psnr_of(a: np.ndarray, b: np.ndarray) -> float:
    """Over every sample, whatever the channels mean."""
    return psnr(float(np.square(np.subtract(a, b, dtype=np.float32)).mean(dtype=np.float64)))


def errors(a: np.ndarray, b: np.ndarray) -> Errors:
    """Grey counts as RGB with three equal channels."""
    luma = (LUMA if a.shape[2] == 3 else LUMA.sum(keepdims=True)).astype(np.float32)

    def sums(top: int) -> list[float]:
        error = np.subtract(a[top : top + _STRIP], b[top : top + _STRIP], dtype=np.float32).reshape(-1, a.shape[2])
        return [part.sum(dtype=np.float64) for part in (np.square(error), np.abs(error), np.square(error @ luma))]

    mse, mae, luma_mse = (np.sum(parallel_map(sums, range(0, len(a), _STRIP)), axis=0) / a.size).tolist()
    return Errors(psnr(mse), psnr(luma_mse * a.shape[2]), mse, math.sqrt(mse), mae)


def ssim(a: np.ndarray, b: np.ndarray) -> float:
    """Eq. 14 of the DCT paper with scikit-image's defaults: 7×7 windows, sample covariance, the mean over channels."""
    count = _WINDOW**2
    c1, c2 = (0.01 * 255 * count) ** 2, (0.03 * 255) ** 2 * count * (count - 1)
    exact: Any = np.int32 if a.dtype == b.dtype == np.uint8 else np.float64

    def total(top: int) -> float:
        x, y = (image[top : top + _STRIP + _WINDOW - 1].astype(exact) for image in (a, b))
        sum_x, sum_y, squares, products = (_window_sums(term) for term in (x, y, x * x + y * y, x * y))
        means, mean_squares = sum_x * sum_y, sum_x * sum_x + sum_y * sum_y
        structure = (2 * (count * products - means) + c2) / (count * squares - mean_squares + c2)
        return float(np.sum((2 * means + c1) / (mean_squares + c1) * structure))

    height, width = len(a) - _WINDOW + 1, a.shape[1] - _WINDOW + 1
    if min(height, width) < 1:
        return math.nan
    return sum(parallel_map(total, range(0, height, _STRIP))) / (height * width * a.shape[2])


def _window_sums(x: np.ndarray) -> np.ndarray:
    for _ in range(2):
        twos = x[:-1] + x[1:]
        x = (twos[:-5] + twos[2:-3] + twos[4:-1] + x[6:]).swapaxes(0, 1)
    return x


def amplified_difference(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, int]:
    """|a − b| in its largest channel, stretched to be seen: uint8 [height, width], and the factor."""
    difference = (np.maximum(a, b) - np.minimum(a, b)).max(axis=2)
    changed = difference[difference > 0]
    gain = max(int(255 / np.percentile(changed[:: len(changed) // 100_000 + 1], 98)), 1) if changed.size else 1
    return np.minimum(difference * np.float32(gain), 255).astype(np.uint8), gain
