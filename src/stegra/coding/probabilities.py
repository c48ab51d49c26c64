"""From the costs ρ of changes to their probabilities, p ∝ exp(−λρ)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stegra.coding.polar import FORBIDDEN
from stegra.errors import InputError
from stegra.support.compiling import inline, kernel

_COSTLY = np.float32(1e-12)  # the least probability of a change that is allowed: still far above FORBIDDEN
_SAMPLE = 1 << 15
_SHARPEN = 1.1  # successive cancellation loses least with a λ a little above the one that meets the payload


@dataclass(frozen=True)
class Costs:
    """What it costs to raise or lower each number by one: float32 [numbers]. Infinity forbids.

    A step of d costs d² times as much. `down` may be the same array as `up`.
    """

    up: np.ndarray
    down: np.ndarray

    @classmethod
    def checked(cls, given: object, shape: tuple[int, ...]) -> "Costs":
        """A user's costs of this shape, or a pair (raising, lowering) of them. One channel needs no axis of its own."""
        try:
            with np.errstate(over="ignore"):  # a huge cost becomes an infinite one
                costs = np.array(given, np.float32)
        except (TypeError, ValueError):
            raise InputError("the costs are not an array of numbers, nor a pair of two such arrays") from None
        shapes = [shape, shape[:-1]] if shape[-1] == 1 else [shape]
        if costs.shape not in [*shapes, *((2, *one) for one in shapes)]:
            raise InputError(f"the costs have the shape {costs.shape}, but the cover has {shape}")
        if not (costs >= 0).all():
            raise InputError("some costs are negative or not a number", "use infinity to forbid a change")
        directions = costs.reshape(-1, math.prod(shape))
        return cls(directions[0], directions[-1])

    def normalised(self) -> "Costs":
        """The same costs in a unit near the cheap ones, so that λ lies in the range that is searched."""
        cheaper = np.minimum(self.up, self.down)
        usable = cheaper[(cheaper > 0) & (cheaper < np.inf)]
        unit = np.quantile(usable[:: len(usable) // 10_000 + 1], 0.02) if len(usable) else np.float32(1)
        with np.errstate(over="ignore"):
            return Costs(self.up / unit, self.down / unit)

    def take(self, where: np.ndarray | slice) -> "Costs":
        up = self.up[where]
        return Costs(up, up if self.down is self.up else self.down[where])


@dataclass(frozen=True)
class Alphabet:
    """Numbers are read mod `modulus`, and stay within low … high."""

    modulus: int
    low: int
    high: int

    def steps(self, values: np.ndarray, residues: np.ndarray) -> np.ndarray:
        """The shortest step with each residue that keeps its value in range."""
        step = residues.astype(np.int32) - self.modulus * (residues > self.modulus // 2)
        return step - self.modulus * ((values + step > self.high).astype(np.int32) - (values + step < self.low))

    def probabilities(self, values: np.ndarray, costs: Costs, lambda_: float) -> np.ndarray:
        """Of each residue of change: int32 [numbers] -> [modulus, numbers]."""
        probabilities = np.empty((self.modulus, len(values)), np.float32)
        _weigh(values, costs.up, costs.down, np.float32(lambda_), self.low, self.high, probabilities)
        return probabilities

    def solve_lambda(self, values: np.ndarray, costs: Costs, digits_per_number: float) -> float:
        """The λ to code with, from the one at which the changes have as much entropy as the message."""
        target = digits_per_number * np.log(self.modulus) * len(values)

        def entropy(log2_lambda: float) -> float:
            probabilities = self.probabilities(values, costs, 2**log2_lambda)
            return -np.sum(probabilities * np.log(probabilities))

        return _SHARPEN * 2 ** bisected(entropy, target, -40, 40, tolerance=0.02)

    def ideal_lambda(self, numbers: np.ndarray, costs: Costs, bits: float) -> float:
        """The λ at which the changes have an entropy of so many bits, estimated on a sample of the numbers."""
        sample = scattered(len(numbers))
        digits_per_number = bits / math.log2(self.modulus) / len(numbers)
        return self.solve_lambda(numbers[sample].astype(np.int32), costs.take(sample), digits_per_number) / _SHARPEN


def bisected(falling: Callable[[float], float], target: float, low: float, high: float, tolerance: float) -> float:
    """The point between `low` and `high` just before a falling function comes down to `target`."""
    while high - low > tolerance:
        middle = (low + high) / 2
        low, high = (middle, high) if falling(middle) > target else (low, middle)
    return low


def scattered(size: int) -> np.ndarray:
    """A fixed sample of positions that favours no row, column or mode."""
    return np.arange(size) if size <= _SAMPLE else np.sort(np.random.default_rng(0).integers(size, size=_SAMPLE))


@inline
def _decay(x: np.float32) -> np.float32:
    """(1 + x/256)^−256: as good as exp(−x) here, and it vectorises."""
    result = np.float32(256) / (np.float32(256) + min(x, np.float32(40)))
    for _ in range(8):
        result *= result
    return max(result, _COSTLY)


@kernel
def _weigh(
    values: np.ndarray,
    up: np.ndarray,
    down: np.ndarray,
    lambda_: np.float32,
    low: int,
    high: int,
    probabilities: np.ndarray,
) -> None:
    modulus = len(probabilities)
    totals = probabilities[0]
    for i in range(len(values)):
        totals[i] = 1
    for residue in range(1, modulus):
        rises = residue <= modulus // 2
        near, far = (residue, modulus - residue) if rises else (modulus - residue, residue)
        toward, away = (up, down) if rises else (down, up)
        first, last = np.int32(low if rises else low + near), np.int32(high - near if rises else high)
        # With three residues the far step is ±2, which stands out: it is only ever the last resort.
        near_factor, far_factor = np.float32(near * near), np.float32(far * far if modulus > 3 else np.inf)
        for i in range(len(values)):
            near_cost, far_cost = toward[i] * near_factor, (away[i] + _COSTLY) * far_factor
            cost = near_cost if (values[i] >= first) & (values[i] <= last) else far_cost
            probabilities[residue, i] = _decay(lambda_ * cost) if cost < np.inf else FORBIDDEN
        for i in range(len(values)):
            totals[i] += probabilities[residue, i]
    for i in range(len(values)):
        probabilities[0, i] = np.float32(1) / totals[i]
    for residue in range(1, modulus):
        for i in range(len(values)):
            probabilities[residue, i] *= probabilities[0, i]
