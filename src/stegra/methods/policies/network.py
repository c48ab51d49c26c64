"""The actor's forward pass, without torch."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from stegra.support.checkpoints import SHIPPED, Checkpoint
from stegra.support.threads import parallel_map

_BATCH = 4096


@dataclass(frozen=True)
class Actor:
    """One MLP that every block shares."""

    layers: tuple[tuple[np.ndarray, np.ndarray], ...]
    """Weights [outputs, inputs] and biases, with a ReLU between the layers."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """What its checkpoint says of it."""

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """float32 [blocks, inputs] -> [blocks, outputs]."""
        outputs = np.empty((len(inputs), len(self.layers[-1][1])), np.float32)

        def fill(start: int) -> None:
            x = inputs[start : start + _BATCH].T
            for index, (weights, biases) in enumerate(self.layers):
                x = weights @ (np.maximum(x, 0, out=x) if index else x)
                x += biases[:, None]
            outputs[start : start + _BATCH] = x.T

        parallel_map(fill, range(0, len(inputs), _BATCH))
        return outputs

    @classmethod
    def untrained(cls, sizes: tuple[int, ...], seed: int = 0) -> "Actor":
        """Where training starts. The last layer is small, so that no block is much preferred."""
        random = np.random.default_rng(seed)
        layers = [random.normal(0, np.sqrt(2 / inputs), (outputs, inputs)) for inputs, outputs in pairwise(sizes)]
        layers[-1] *= 0.01
        return cls(tuple((weights.astype(np.float32), np.zeros(len(weights), np.float32)) for weights in layers))

    def checkpoint(self, kind: str, **facts: Any) -> Checkpoint:
        arrays = {
            f"{i}.{name}": array
            for i, layer in enumerate(self.layers)
            for name, array in zip(("weight", "bias"), layer, strict=True)
        }
        return Checkpoint(kind, arrays, facts)

    @classmethod
    def load(cls, path: str | os.PathLike[str], kind: str) -> "Actor":
        checkpoint = Checkpoint.load(path, kind)
        arrays = checkpoint.arrays
        return cls(
            tuple((arrays[f"{i}.weight"], arrays[f"{i}.bias"]) for i in range(len(arrays) // 2)), checkpoint.facts
        )


@cache
def shipped(kind: str) -> Actor:
    return Actor.load(SHIPPED / f"{kind}.safetensors", kind)


def trained(weights: Path | None, kind: str) -> Actor:
    return Actor.load(weights, kind) if weights else shipped(kind)
