"""The one table of methods: a name, and for each kind of file a carrier and the plans to try on it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from stegra.carriers.base import Carrier
from stegra.carriers.block_dct import BlockDct
from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.coding.probabilities import Costs
from stegra.container.layouts import Plan
from stegra.errors import InputError
from stegra.imaging.cover import Cover
from stegra.imaging.formats.jpeg import Jpeg
from stegra.methods.costs import side_informed
from stegra.methods.costs.uerd import uerd
from stegra.methods.costs.uniward import j_uniward, s_uniward
from stegra.methods.names import LEARNED

Planner = Callable[[Any, int, str], Iterable[Plan]]
"""(carrier, bits to embed, variant) -> plans. The next is tried, with a new salt, if the coder finds one too tight."""

_TRIES = 6
_STEERED_FROM = 0.3


@dataclass(frozen=True)
class Method:
    name: str
    variant: str
    carrier: Carrier
    planner: Planner
    below: "Method | None" = None
    """What the default is at rates under those that the policy was trained for."""

    def at(self, rate: float) -> "Method":
        return self.below if self.below and rate < _STEERED_FROM else self

    def plans(self, bits: int) -> Iterable[Plan]:
        return self.planner(self.carrier, bits, self.variant)


def _per_component(carrier: Coefficients, cost: Callable[..., np.ndarray]) -> Costs:
    costs = np.empty(len(carrier.numbers), np.float32)
    for (coefficients, steps), out in zip(carrier.components(), carrier.grids(costs), strict=True):
        cost(coefficients, steps, out)
    return carrier.costs(costs)


def _si_uniward(carrier: Coefficients) -> Costs:
    planes = side_informed.components(np.atleast_3d(np.asarray(carrier.original)))
    up, down = np.empty((2, len(carrier.numbers)), np.float32)
    for (blocks, steps), plane, *out in zip(
        carrier.components(), planes, carrier.grids(up), carrier.grids(down), strict=True
    ):
        out[0][:], out[1][:] = side_informed.side_informed(j_uniward(blocks, steps), plane, blocks, steps)
    return carrier.costs(up, down)


def base_costs(carrier: Carrier) -> Costs:
    """J-UNIWARD or HILL: the hand-made costs that `learned` steers."""
    if isinstance(carrier, Coefficients):
        return _per_component(carrier, j_uniward)
    assert isinstance(carrier, Pixels)
    return carrier.costs(carrier.hill)


def _fixed(costs: Callable[[Any], Costs]) -> Planner:
    return lambda carrier, bits, variant: repeat(Plan(costs(carrier)), _TRIES)


def _raster(carrier: Carrier, bits: int, variant: str) -> Iterable[Plan]:
    return repeat(Plan(carrier.costs(np.ones(len(carrier.numbers), np.float32)), raster=True), 2)


def _ppo(carrier: BlockDct | Coefficients, bits: int, variant: str) -> Iterable[Plan]:
    from stegra.methods.policies import selection

    return selection.plans(carrier, bits, variant)


def _learned(carrier: Carrier, bits: int, variant: str) -> Iterable[Plan]:
    from stegra.methods.policies import steering

    return steering.plans(carrier, base_costs(carrier), bits, variant)


ON_JPEG: dict[str, Planner] = {
    "learned": _learned,
    "j-uniward": _fixed(base_costs),
    "uerd": _fixed(lambda carrier: _per_component(carrier, uerd)),
    "si-uniward": _fixed(_si_uniward),
    "ppo": _ppo,
    "raster": _raster,
}
ON_PIXELS: dict[str, Planner] = {
    "learned": _learned,
    "hill": _fixed(base_costs),
    "s-uniward": _fixed(lambda carrier: carrier.costs(s_uniward(carrier.planes))),
}
ON_BLOCK_DCT: dict[str, Planner] = {"ppo": _ppo, "raster": _raster}


def choose(cover: Cover, method: str | None) -> Method:
    """The named method on this cover, or the least detectable one. "name:variant" names a learned method's weights."""
    if method is None and cover.original is not None:
        return choose(cover, "si-uniward")
    if method is None:
        plain = choose(cover, "j-uniward" if isinstance(cover.file, Jpeg) else "hill")
        return Method("learned", "", plain.carrier, _learned, below=plain)
    name, _, variant = method.partition(":")
    if variant and name not in LEARNED:
        raise InputError(f"{name} takes no weights", f"name one of {', '.join(LEARNED)}")
    if isinstance(cover.file, Jpeg):
        if name == "si-uniward" and cover.original is None:
            raise InputError(
                "si-uniward needs a cover that is not yet a JPEG", "give it a PNG, and name the output .jpg"
            )
        if name in ON_JPEG:
            return Method(name, variant, Coefficients(cover.file, cover.original), ON_JPEG[name])
        raise InputError(f"{name} is not a method for JPEG files", f"choose one of {', '.join(ON_JPEG)}")
    if name in ON_PIXELS:
        return Method(name, variant, Pixels(cover.file), ON_PIXELS[name])
    if name in ON_BLOCK_DCT:
        return Method(name, variant, BlockDct(Pixels(cover.file)), ON_BLOCK_DCT[name])
    raise InputError(
        f"{name} is not a method for lossless images",
        f"choose one of {', '.join(ON_PIXELS | ON_BLOCK_DCT)}"
        + (", or name the output .jpg" if name in ON_JPEG else ""),
    )
