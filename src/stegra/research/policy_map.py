"""The figure of the ppo agent's four features, its scores and its choice."""

import numpy as np

from stegra.carriers.block_dct import BlockDct
from stegra.carriers.coefficients import Coefficients
from stegra.container.capacity import Capacity, nominal_bytes
from stegra.errors import CapacityError
from stegra.imaging.cover import open_cover
from stegra.imaging.source import ImageSource
from stegra.methods import registry
from stegra.methods.policies import selection
from stegra.methods.policies.blocks import Blocks
from stegra.research import figures
from stegra.research.steganalysis import features

_TITLES = ("variance (eq. 2)", "high-frequency energy (eq. 3)", "saliency (eq. 4)", "visual sensitivity (eq. 5)")


def draw(source: ImageSource, rate: float, weights: str = "") -> bytes:
    """Of the first channel, as it is stored."""
    cover = open_cover(source)
    carrier = registry.choose(cover, "ppo").carrier
    assert isinstance(carrier, BlockDct | Coefficients)
    Capacity.of(carrier, None)
    blocks, score = Blocks.of(carrier), selection.scorer(weights)
    rounds = selection.rounds(blocks, selection.wanted(carrier, 8 * nominal_bytes(cover.file, rate)), score)
    if not rounds:
        raise CapacityError("the image is too flat: none of its blocks can be chosen")
    seen, chosen = selection.standardised(blocks), np.zeros(len(blocks.room))
    for turn, one in enumerate(rounds):
        chosen[one.picks] = len(rounds) + 1 - turn
    maps = {**dict(zip(_TITLES, seen.T, strict=True)), "the policy's scores": score(seen, rounds[0].summary)}
    maps[f"chosen at {rate:g}, the first brightest"] = chosen
    figure, axes = figures.grid(1 + len(maps), 4, (3.2, 3))
    plane = features.planes(cover.file)[0].values
    figures.show(axes[0], plane, "cover", limits=(plane.min(), plane.max()))
    for panel, (title, values) in zip(axes[1:], maps.items(), strict=True):
        first = values[: np.prod(blocks.shapes[0])].reshape(blocks.shapes[0])
        figures.show(panel, first, title, "viridis", (first.min(), first.max()))
    return figures.png(figure)
