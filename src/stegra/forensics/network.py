"""The small networks that weigh a test's features. `benchmarks/inspection.py fit` trains them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from stegra.support.checkpoints import SHIPPED, Checkpoint

_SURE = 0.9


@dataclass(frozen=True)
class Network:
    """One hidden layer, and a class for clean files and for each tool."""

    kind: str
    tools: tuple[str, ...]

    @property
    def path(self) -> Path:
        return SHIPPED / f"{self.kind}.safetensors"

    def likeliest(self, features: np.ndarray | None, possible: Collection[str]) -> str | None:
        """Of the tools that could have written the file, if the network is sure that it was one of them."""
        if features is None:
            return None
        weights = _weights(self)
        hidden = np.maximum(features @ weights["hidden.weight"] + weights["hidden.bias"], 0)
        logits = hidden @ weights["out.weight"] + weights["out.bias"]
        odds = np.exp(logits - logits.max())
        beliefs = {tool: odd / odds.sum() for tool, odd in zip(self.tools, odds[1:], strict=True) if tool in possible}
        return max(beliefs, key=beliefs.__getitem__) if sum(beliefs.values()) > _SURE else None


@cache
def _weights(network: Network) -> dict[str, np.ndarray]:
    return Checkpoint.load(network.path, network.kind).arrays
