"""The `ppo` method: an agent chooses blocks until they hold the payload, and the coder may change no others."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stegra.carriers.base import BlockCarrier, Domain
from stegra.coding import syndrome
from stegra.container.envelope import HEAD_BITS
from stegra.container.layouts import Plan, head_positions
from stegra.methods.base import Method
from stegra.methods.policies import network
from stegra.methods.policies.blocks import FEATURES, SALIENCY, Blocks

KIND = "ppo"
SUMMARY = 2 * len(FEATURES) + 2
SIZES = (len(FEATURES) + SUMMARY, 128, 128, 1)
ROUNDS = 4

_DENSITY = 1.1  # bits for each number that may change: fewer, fuller blocks are harder to detect
_HEAD_DENSITY = 0.45
_GROWTH = (1, 1.1, 1.25, 1.5, 2, 4, np.inf, np.inf, np.inf)  # more blocks, for as long as the coder finds too few
_SHORTLIST = 20_000
_FINENESS = 8  # steps in one deviation of a feature

Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""(standardised features [blocks, 4], the summary) -> scores [blocks]."""


@dataclass(frozen=True)
class Round:
    """One state (eq. 7), and the blocks that were picked in it, in order."""

    available: np.ndarray
    summary: np.ndarray
    picks: np.ndarray


def standardised(blocks: Blocks) -> np.ndarray:
    scaled = np.log1p(blocks.features)
    scaled[:, SALIENCY] = blocks.features[:, SALIENCY]
    return (scaled - np.array([4.5, 4.5, 0.35, 3.2], np.float32)) / np.array([2, 2, 0.25, 0.8], np.float32)


def wanted(carrier: BlockCarrier, bits: int) -> float:
    """How much of the blocks' capacity the payload needs. The head lies in a sample of it, and must fit there."""
    head = len(head_positions(len(carrier.numbers))) / len(carrier.numbers)
    need = bits / _DENSITY / (1 - head)
    segments = syndrome.segments(len(carrier.numbers))
    need += 4 * math.sqrt(need * syndrome.RUN * (segments - 1))  # by chance, some segments get fewer of the blocks
    return max(need, HEAD_BITS / _HEAD_DENSITY / head)


def rounds(blocks: Blocks, need: float, score: Scorer, random: np.random.Generator | None = None) -> list[Round]:
    """Pick the best-scored blocks or, with `random`, sample them from the masked softmax (eq. 10 and 11)."""
    features = standardised(blocks)
    available = blocks.capacities > 0
    candidates = np.flatnonzero(available)
    share = min(need / max(blocks.capacities.sum(), 1), 1)
    filled = 0
    played = []
    for turn in range(ROUNDS):
        if not len(candidates) or filled >= need:
            break
        pooled = features[available][:: len(candidates) // _SHORTLIST + 1]
        remaining = 1 - filled / need  # b of eq. 6
        summary = np.array([*pooled.mean(axis=0), *pooled.std(axis=0), remaining, share], np.float32)
        scores = score(features[candidates], summary)
        # Sorting after adding Gumbel noise is the same as sampling one by one without replacement.
        order = candidates[np.argsort(-(scores + random.gumbel(size=len(scores)) if random else scores), kind="stable")]
        reached = filled + np.cumsum(blocks.capacities[order])
        count = min(int(np.searchsorted(reached, need * (turn + 1) / ROUNDS)) + 1, len(order))
        played.append(Round(available.copy(), summary, order[:count]))
        available[order[:count]] = False
        filled = reached[count - 1]
        # In a large image, blocks far down the order are not worth scoring again.
        candidates = np.sort(order[count : np.searchsorted(reached, 1.5 * need) + _SHORTLIST])
    return played


def by_actor(actor: network.Actor) -> Scorer:
    def score(features: np.ndarray, summary: np.ndarray) -> np.ndarray:
        alike: np.ndarray | slice = slice(None)
        if len(features) > _SHORTLIST:  # in a large image, blocks whose features round alike share one score
            rounded = np.rint(_FINENESS * features).astype(np.int8, order="C")
            kinds, alike = np.unique(rounded.view(np.int32).ravel(), return_inverse=True)
            features = kinds.view(np.int8).reshape(-1, len(FEATURES)) / np.float32(_FINENESS)
        return actor(np.hstack([features, np.broadcast_to(summary, (len(features), SUMMARY))]))[alike, 0]

    return score


def _by_chance(seed: int) -> Scorer:
    return lambda features, summary: np.random.default_rng([seed, len(features)]).random(len(features))


def _by_feature(name: str, sign: int) -> Callable[[int], Scorer]:
    return lambda seed: lambda features, summary: sign * features[:, FEATURES.index(name)]


_ABLATIONS: dict[str, Callable[[int], Scorer]] = {
    "untrained": lambda seed: by_actor(network.Actor.untrained(SIZES, seed)),
    "random": _by_chance,
    "raster": lambda seed: lambda features, summary: np.zeros(len(features)),
    "variance": _by_feature("variance", +1),
    "energy": _by_feature("energy", +1),
    "saliency": _by_feature("saliency", -1),
    "sensitivity": _by_feature("sensitivity", +1),
}
"""What the agent is compared with. Each image has its own seed, as one untrained start may like the right feature."""


@dataclass(frozen=True)
class BlockSelection(Method):
    weights: Path | None = None
    ablation: str | None = None
    name = KIND
    domains = (Domain.JPEG, Domain.BLOCK_DCT)

    def with_weights(self, path: Path) -> "BlockSelection":
        return BlockSelection(path)

    def variant(self, text: str) -> Method:
        return BlockSelection(ablation=text) if text in _ABLATIONS else super().variant(text)

    def scorer(self, seed: int = 0) -> Scorer:
        return _ABLATIONS[self.ablation](seed) if self.ablation else by_actor(network.trained(self.weights, KIND))

    def plans(self, carrier: BlockCarrier, bits: int) -> Iterator[Plan]:
        blocks = Blocks.of(carrier)
        need = wanted(carrier, bits)
        score = self.scorer(seed=abs(int(carrier.numbers[::97].sum())))
        for growth in _GROWTH:
            if need * growth >= blocks.capacities.sum():
                chosen = np.arange(len(blocks.capacities))
            else:
                chosen = np.concatenate([one.picks for one in rounds(blocks, need * growth, score)])
            yield Plan(carrier.block_costs(chosen))


PPO = BlockSelection()
