"""The `learned` method: for each block, an agent says how to bend the costs of `balanced`.

Eight actions weigh eight terms. Some terms scale a number's cost, and the others tilt it, making one direction of
change cheaper and the other dearer. The lattices are coded in turn, so a tilt can follow the changes made so far.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from stegra.carriers.base import Carrier, Domain, split_like
from stegra.coding.probabilities import Costs
from stegra.container.layouts import Plan
from stegra.methods.balance.method import BALANCED
from stegra.methods.balance.tilting import balanced_at, ideal_lambda
from stegra.methods.base import Method
from stegra.methods.default import hand_made
from stegra.methods.policies import network
from stegra.methods.policies.coefficient_terms import CoefficientTerms
from stegra.methods.policies.pixel_terms import PixelTerms

ACTIONS = 8
SIZES = (4, 32, 32, ACTIONS)

_CENTRES, _SPREADS = np.array([1.2, 0, 0, 0], np.float32), np.array([0.8, 1, 1, 1], np.float32)


class Terms(Protocol):
    """A carrier's side of the method."""

    kind: str
    start: np.ndarray
    """On unbalanced costs, the actions that the actor's output is added to: clustered change directions."""
    reach: np.ndarray
    """What one unit of each action amounts to, so that all are about equally bold."""
    shapes: list[tuple[int, ...]]
    """How the blocks of each of the carrier's grids are arranged."""

    def measure(self, costs: Costs) -> np.ndarray:
        """[blocks, 4]: the logarithm of a typical cost, and three measures of texture that lie near −2 … 2."""

    def bend(
        self, costs: Costs, numbers: np.ndarray, lattice: int, grid: int, actions: np.ndarray, out: Sequence[np.ndarray]
    ) -> None:
        """Fill `out` with the bent costs of raising and of lowering, for one lattice of one grid."""


TERMS: dict[Domain, type[CoefficientTerms | PixelTerms]] = {
    Domain.JPEG: CoefficientTerms,
    Domain.PIXELS: PixelTerms,
    Domain.BRIGHTNESS: PixelTerms,
}


class Steering:
    """Of one payload in one carrier. A policy that stegra 1.0.0 trained steers the hand-made costs, unbalanced."""

    def __init__(self, carrier: Any, bits: int, is_balanced: bool = True) -> None:
        self.carrier = carrier
        costs = hand_made(carrier).costs(carrier)
        lambda_ = ideal_lambda(carrier, costs, bits)
        self.terms: Terms = TERMS[carrier.domain](carrier)
        self.states = _states(self.terms.measure(costs), lambda_)  # first, since balancing overwrites the costs
        self.costs = balanced_at(lambda_, carrier, costs, bits) if is_balanced else costs
        self._start = 0 if is_balanced else self.terms.start

    def plan(self, actions: np.ndarray) -> Plan:
        """`actions` is [blocks, ACTIONS]."""
        ends = np.cumsum([np.prod(shape) for shape in self.terms.shapes])
        by_grid = np.split(actions * self.terms.reach + self._start, ends[:-1])

        def steer(numbers: np.ndarray, lattice: int) -> Costs:
            views = self.carrier.lattice(numbers, lattice)
            up, down = np.empty((2, sum(view.size for view in views)), np.float32)
            for grid, outputs in enumerate(zip(split_like(up, views), split_like(down, views), strict=True)):
                of_grid = by_grid[grid].reshape(*self.terms.shapes[grid], ACTIONS)
                self.terms.bend(self.costs, numbers, lattice, grid, of_grid, outputs)
            return Costs(up, down)

        return Plan(self.costs, steer=steer)


def _states(measures: np.ndarray, lambda_: float) -> np.ndarray:
    """What the actor sees of each block. The cost is scaled by λ, and so tells how many changes are coming."""
    measures[:, 0] += np.log(lambda_)
    return np.clip((measures - _CENTRES) / _SPREADS, -2.5, 2.5)


@dataclass(frozen=True)
class Learned(Method):
    weights: Path | None = None
    ablation: str | None = None
    domains: tuple[Domain, ...] = BALANCED.domains
    name = "learned"

    def with_weights(self, path: Path) -> "Learned":
        return Learned(path)

    def variant(self, text: str) -> Method:
        return Learned(ablation=text) if text == "untrained" else super().variant(text)

    def plans(self, carrier: Carrier, bits: int) -> Iterator[Plan]:
        """A cover too narrow or too full for four lattices falls back on unsteered, and then on hand-made, costs."""
        kind = TERMS[carrier.domain].kind
        actor = network.Actor.untrained(SIZES) if self.ablation else network.trained(self.weights, kind)
        steering = Steering(carrier, bits, bool(self.ablation or actor.facts.get("steers_balanced")))
        yield from 2 * [steering.plan(actor(steering.states))]
        yield from 5 * [Plan(steering.costs)]
        yield from hand_made(carrier).plans(carrier, bits)


LEARNED = Learned()
