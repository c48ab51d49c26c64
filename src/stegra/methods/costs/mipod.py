"""MiPOD: Sedighi, Cogranne and Fridrich, "Content-adaptive steganography by minimizing statistical detectability", IEEE
Trans. Inf. Forensics Secur., 2016. J-MiPOD: Cogranne, Giboulot and Bas, IH&MMSec 2020.

Each number is Gaussian noise of its own variance σ² on the content. The probabilities β of its two changes minimise the
deflection Σ β² / σ⁴ of the best detector, at the payload's entropy. The coder's costs are then ρ = log(1 / β − 2).
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stegra.carriers.base import Carrier, Domain
from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.coding.probabilities import bisected, scattered
from stegra.container.layouts import Plan
from stegra.imaging import dct
from stegra.imaging.planes import Plane
from stegra.methods.base import TRIES, Method
from stegra.support.threads import parallel_map

_LEAST_VARIANCE = 0.01
_STRIP = 32  # rows
_NEIGHBOURING_BLOCKS = np.array([[1, 3, 1], [3, 4, 3], [1, 3, 1]]) / 20
_SQUARED_BASIS = np.square(np.kron(dct.BASIS, dct.BASIS)).astype(np.float32)

# At the optimum, λ / σ⁴ = ρ / β. This is the table that inverts it.
_COSTS = np.geomspace(1e-4, 200, 2000)
_LOG_RATIOS = np.log(_COSTS) + np.logaddexp(_COSTS, math.log(2))


def noise_variances(values: np.ndarray, side: int) -> np.ndarray:
    """Of what a 2×2 Wiener filter takes off, less the modes u + v < `side` of each pixel's window: [height, width]."""
    values = values.astype(np.float64)
    mean, mean_square = (_filtered(term, np.full((2, 2), 0.25)) for term in (values, values * values))
    local = np.maximum(mean_square - mean * mean, 1e-8)
    residuals = (values - mean) * np.minimum(local.mean() / local, 1)
    padded = np.pad(residuals.astype(np.float32), side // 2, "symmetric")
    frequency, position = np.mgrid[1:side, :side]
    basis = (np.cos(np.pi * frequency * (position + 0.5) / side) * math.sqrt(2 / side)).astype(np.float32)

    def of_strip(top: int) -> np.ndarray:
        across = np.tensordot(basis, sliding_window_view(padded[top : top + _STRIP + side - 1], side, axis=1), (1, 2))
        windows = sliding_window_view(across, side, axis=1).swapaxes(2, 3)
        return np.sum([np.square(basis[-1 - index :] @ one).sum(axis=1) for index, one in enumerate(windows)], axis=0)

    energies = np.concatenate(parallel_map(of_strip, range(0, len(values), _STRIP)))
    return np.maximum(energies / math.comb(side, 2), _LEAST_VARIANCE)


def pixel_information(values: np.ndarray) -> np.ndarray:
    """Fisher's information 1 / σ⁴ of one channel [height, width], averaged over 7×7 pixels."""
    line = np.full((1, 7), 1 / 7)
    return _filtered(_filtered(noise_variances(values, 9) ** -2, line), line.T)


def coefficient_information(coefficients: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Likewise of one component [rows, columns, 8, 8], in units of its steps and averaged over adjacent blocks."""
    by_pixel = dct.to_blocks(noise_variances(Plane.of_coefficients(coefficients, steps).values, 3))
    variances = (by_pixel.reshape(-1, 64) @ _SQUARED_BASIS.T).reshape(coefficients.shape)
    return _filtered(np.square(np.square(steps.astype(np.float32)) / variances), _NEIGHBOURING_BLOCKS)


def costs_at(information: np.ndarray, bits: float) -> np.ndarray:
    """Of flat numbers with this Fisher information."""
    logs = np.log(information)
    sample = logs[scattered(len(logs))]

    def entropy(log_lambda: float) -> float:
        costs = np.interp(sample + log_lambda, _LOG_RATIOS, _COSTS)
        beta = 1 / (np.exp(costs) + 2)
        return np.mean(2 * beta * costs - np.log1p(-2 * beta)) * len(logs) / math.log(2)

    return np.interp(logs + bisected(entropy, bits, -60, 60, tolerance=1e-3), _LOG_RATIOS, _COSTS).astype(np.float32)


def _filtered(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Along the first two axes."""
    padding = [((side - 1) // 2, side // 2) for side in weights.shape] + [(0, 0)] * (values.ndim - 2)
    padded = np.pad(values, padding, "symmetric")
    total = np.zeros_like(values)
    for (y, x), weight in np.ndenumerate(weights):
        total += float(weight) * padded[y : y + len(values), x : x + values.shape[1]]
    return total


def _of_pixels(carrier: Pixels) -> np.ndarray:
    return np.dstack([pixel_information(channel) for channel in carrier.planes.transpose(2, 0, 1)]).ravel()


def _of_coefficients(carrier: Coefficients) -> np.ndarray:
    return np.concatenate([coefficient_information(*component).ravel() for component in carrier.cost_arguments()])


@dataclass(frozen=True)
class LeastDeflection(Method):
    name: str
    domains: tuple[Domain, ...]
    information: Callable[[Any], np.ndarray]

    def plans(self, carrier: Carrier, bits: int) -> Iterable[Plan]:
        information = self.information(carrier)
        information[carrier.wet()] = np.inf
        return repeat(Plan(carrier.costs(costs_at(information, bits))), TRIES)


MIPOD = LeastDeflection("mipod", (Domain.PIXELS,), _of_pixels)
J_MIPOD = LeastDeflection("j-mipod", (Domain.JPEG,), _of_coefficients)
