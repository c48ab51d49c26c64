"""Tilt each number's two directions, p± ∝ exp(−λρ± + t±), until the changes move no statistic on average.

t± is the tilt of the histograms, ∓ Σ τ_k ∂E_k/∂x. The weights τ are fitted to each photo by Newton's method.
"""

import numpy as np

from stegra.carriers.base import Carrier
from stegra.coding.probabilities import Alphabet, Costs
from stegra.imaging import dct
from stegra.methods.balance import channels
from stegra.methods.balance.channels import MARGIN, Channel
from stegra.methods.balance.energies import SampledEnergies, WeightedEnergy
from stegra.methods.balance.histograms import Histograms
from stegra.support.threads import parallel_map

_STEEPEST = 3  # tilt by the energies
_NEWTON_STEPS = 3
_RIDGE = 1e-3
_CANDIDATES = 8192  # blocks, among which those of the fit are drawn by their expected changes
_FITTED = 1536  # blocks, for a channel that takes half of the changes or more
_FEWEST_FITTED = 384
_FEWEST_CHANGES = 4  # a channel that expects fewer has no drift to speak of
_COLUMNS = 2048
_NEGLIGIBLE = 1e-3  # of the mean weight: most of a block's numbers all but never change
_TILE = (8, 32)  # blocks, whose differences stay in the second-level cache


def ideal_lambda(carrier: Carrier, costs: Costs, bits: int) -> float:
    """The λ at which changes of ±1 carry so many bits."""
    return Alphabet(3, carrier.low, carrier.high).ideal_lambda(carrier.numbers, costs, bits)


def balanced(carrier: Carrier, costs: Costs, bits: int, has_side_information: bool = False) -> Costs:
    """The costs λρ − t for a payload of so many bits. They take the place of `costs`."""
    return balanced_at(ideal_lambda(carrier, costs, bits), carrier, costs, bits, has_side_information)


def balanced_at(lambda_: float, carrier: Carrier, costs: Costs, bits: int, has_side_information: bool = False) -> Costs:
    """Likewise, for a caller that has solved λ already."""
    up = np.multiply(costs.up, np.float32(lambda_), out=costs.up)
    down = up.copy() if costs.down is costs.up else np.multiply(costs.down, np.float32(lambda_), out=costs.down)
    scaled = Costs(up, down)

    def balance(index: int) -> None:
        channel = channels.of(carrier, scaled, index)
        if channel.coefficients is not None:
            tilt = Histograms.tilt_by_flows if has_side_information else Histograms.tilt_by_counts
            tilt(Histograms(channel.coefficients), channel.up, channel.down)
        if (tau := _fitted_weights(channel, bits)) is not None:
            _tilt_by_energies(channel, tau)

    balance(0)  # on its own, to bound the memory
    parallel_map(balance, range(1, channels.count(carrier)))
    return scaled


def _probabilities(up: np.ndarray, down: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rising, falling = np.exp(-up.clip(0, 60)), np.exp(-down.clip(0, 60))
    total = 1 + rising + falling
    return rising / total, falling / total


def _fitted_weights(channel: Channel, bits: int) -> np.ndarray | None:
    """The τ at which a sample of blocks, simulated, does not drift."""
    random = np.random.default_rng(0)
    rows, columns, weights = _sample(channel, bits, random)
    if not len(rows):
        return None
    energies = SampledEnergies(channel, rows, columns)
    up, down = (costs[rows, columns].reshape(-1, 64) for costs in (channel.up, channel.down))
    tau = np.zeros(len(energies.gradients), np.float32)
    growths = []
    for _ in range(_NEWTON_STEPS):
        tilt = (tau @ energies.gradients).reshape(-1, 64).clip(-_STEEPEST, _STEEPEST)
        rising, falling = _probabilities(up + tilt, down - tilt)
        changing = rising + falling
        mean = rising - falling
        # Where changes are rare, more are simulated and count for less.
        boost = np.maximum(1 / (changing.sum(axis=1, keepdims=True) + 1e-20), 1)
        draws = random.random(up.shape, np.float32) / boost
        changes = np.where(draws < rising, np.float32(1), -(draws < changing).astype(np.float32))
        growths.append(energies.growth(changes, weights / boost[:, 0]))
        drift = np.mean(growths[-2:], axis=0) + energies.gradients @ (mean * weights[:, None]).ravel()
        stiffness = _gram(energies.gradients, ((changing - mean * mean) * weights[:, None]).ravel())
        ridge = _RIDGE * np.diag(stiffness.diagonal() + 1e-3 * stiffness.diagonal().mean() + 1e-20)
        tau += np.linalg.solve(stiffness + ridge, drift)
    return tau


def _gram(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Σ w g_j g_k over the columns, a cache's worth at a time."""
    total = np.zeros((len(rows), len(rows)))
    counted = np.flatnonzero(weights > _NEGLIGIBLE * weights.mean())
    for first in range(0, len(counted), _COLUMNS):
        some = counted[first : first + _COLUMNS]
        rooted = rows.take(some, axis=1, mode="wrap") * np.sqrt(weights[some])
        total += rooted @ rooted.T
    return total


def _sample(channel: Channel, bits: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows and columns of blocks that are likely to change, and the weight of each."""
    shape = channel.up.shape[:2]
    blocks = shape[0] * shape[1]
    rows, columns = np.unravel_index(np.sort(random.choice(blocks, min(blocks, _CANDIDATES), replace=False)), shape)
    expected = np.add(*_probabilities(channel.up[rows, columns], channel.down[rows, columns])).sum(axis=(1, 2))
    changes = expected.sum() * blocks / max(len(rows), 1)
    wanted = 0 if changes < _FEWEST_CHANGES else np.clip(_FITTED * 10 * changes / bits, _FEWEST_FITTED, _FITTED)
    chances = np.minimum(wanted * expected / (expected.sum() + 1e-20), 1).astype(np.float32)
    drawn = random.random(len(rows)) < chances
    return rows[drawn], columns[drawn], 1 / chances[drawn]


def _tilt_by_energies(channel: Channel, tau: np.ndarray) -> None:
    height, width = _TILE
    energy = WeightedEnergy(channel, tau, 8 * width)

    def tilt_rows(top: int) -> None:
        for left in range(0, channel.up.shape[1], width):
            up, down = (costs[top : top + height, left : left + width] for costs in (channel.up, channel.down))
            tile = channel.picture[8 * top :, 8 * left :][: 8 * len(up) + 2 * MARGIN, : 8 * up.shape[1] + 2 * MARGIN]
            by_pixel = dct.to_blocks(energy.gradient(tile)).reshape(-1, 64)
            tilt = channel.for_numbers(by_pixel).clip(-_STEEPEST, _STEEPEST).reshape(up.shape)
            np.maximum(up + tilt, 0, out=up)
            np.maximum(down - tilt, 0, out=down)

    parallel_map(tilt_rows, range(0, len(channel.up), height))
