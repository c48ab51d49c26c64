"""The figure of the ppo agent's four features, its scores and its choice."""

from pathlib import Path

import numpy as np

from stegra.carriers.base import BlockCarrier
from stegra.container.capacity import changeable, nominal_bytes
from stegra.errors import CapacityError
from stegra.imaging.source import ImageSource, file_bytes
from stegra.methods.policies import selection
from stegra.methods.policies.blocks import Blocks
from stegra.research import figures
from stegra.research.covers import Preparation

_TITLES = ("variance (eq. 2)", "high-frequency energy (eq. 3)", "saliency (eq. 4)", "visual sensitivity (eq. 5)")


def draw(source: ImageSource, rate: float, weights: str | None = None) -> bytes:
    """Of the first channel, as it is stored."""
    method = selection.BlockSelection(Path(weights) if weights else None)
    carrier = method.carrier(Preparation()(file_bytes(source)).file)
    assert isinstance(carrier, BlockCarrier)
    changeable(carrier)  # refuses an image that is too small
    blocks = Blocks.of(carrier)
    score = method.scorer()
    rounds = selection.rounds(blocks, selection.wanted(carrier, 8 * nominal_bytes(carrier, rate)), score)
    if not rounds:
        raise CapacityError("the image is too flat: none of its blocks can be chosen")
    seen = selection.standardised(blocks)
    chosen = np.zeros(len(seen))
    for turn, one in enumerate(rounds):
        chosen[one.picks] = len(rounds) + 1 - turn
    maps = {**dict(zip(_TITLES, seen.T, strict=True)), "the policy's scores": score(seen, rounds[0].summary)}
    maps[f"chosen at {rate:g}, the first brightest"] = chosen
    figure, axes = figures.grid(1 + len(maps), 4, (3.2, 3))
    plane = carrier.first_plane(carrier.numbers).values
    figures.show(axes[0], plane, "cover", limits=(plane.min(), plane.max()))
    for panel, (title, values) in zip(axes[1:], maps.items(), strict=True):
        first = values[: np.prod(blocks.shapes[0])].reshape(blocks.shapes[0])
        figures.show(panel, first, title, "viridis", (first.min(), first.max()))
    return figures.png(figure)
