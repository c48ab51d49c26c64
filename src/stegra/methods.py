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
from stegra.costs import side_informed
from stegra.costs.uerd import uerd
from stegra.costs.uniward import j_uniward, s_uniward
from stegra.envelope import Layout, Plan
from stegra.errors import InputError
from stegra.formats.cover import Cover
from stegra.formats.jpeg import Jpeg

Planner = Callable[[Any, int], Iterable[Plan]]
"""(carrier, bits to embed) -> plans. The next is tried, with a new salt, if the coder finds one too tight."""

_TRIES = 6


@dataclass(frozen=True)
class Method:
    name: str
    carrier: Carrier
    planner: Planner

    def plans(self, bits: int) -> Iterable[Plan]:
        return self.planner(self.carrier, bits)


def _per_component(carrier: Coefficients, cost: Callable[..., np.ndarray]) -> np.ndarray:
    costs = np.empty(len(carrier.numbers), np.float32)
    for (coefficients, steps), out in zip(carrier.components(), carrier.jpeg.planes(costs), strict=True):
        cost(coefficients, steps, out)
    return costs


def _j_uniward(carrier: Coefficients, bits: int) -> Iterable[Plan]:
    return repeat(Plan(carrier.costs(_per_component(carrier, j_uniward))), _TRIES)


def _uerd(carrier: Coefficients, bits: int) -> Iterable[Plan]:
    return repeat(Plan(carrier.costs(_per_component(carrier, uerd))), _TRIES)


def _si_uniward(carrier: Coefficients, bits: int) -> Iterable[Plan]:
    planes = side_informed.components(np.atleast_3d(np.asarray(carrier.original)))
    both = [
        side_informed.side_informed(j_uniward(coefficients, steps), plane, coefficients, steps).reshape(2, -1)
        for (coefficients, steps), plane in zip(carrier.components(), planes, strict=True)
    ]
    return repeat(Plan(carrier.costs(*np.hstack(both))), _TRIES)


def _hill(carrier: Pixels, bits: int) -> Iterable[Plan]:
    return repeat(Plan(carrier.costs(carrier.hill)), _TRIES)


def _s_uniward(carrier: Pixels, bits: int) -> Iterable[Plan]:
    return repeat(Plan(carrier.costs(s_uniward(carrier.planes))), _TRIES)


def _raster(carrier: Carrier, bits: int) -> Iterable[Plan]:
    return repeat(Plan(carrier.costs(np.ones(len(carrier.numbers), np.float32)), layout=Layout.RASTER), 2)


ON_JPEG: dict[str, Planner] = {"j-uniward": _j_uniward, "uerd": _uerd, "si-uniward": _si_uniward, "raster": _raster}
ON_PIXELS: dict[str, Planner] = {"hill": _hill, "s-uniward": _s_uniward}
ON_BLOCK_DCT: dict[str, Planner] = {"raster": _raster}


def choose(cover: Cover, name: str | None) -> Method:
    """The named method on this cover, or the least detectable one."""
    if isinstance(cover.file, Jpeg):
        name = name or ("j-uniward" if cover.original is None else "si-uniward")
        if name == "si-uniward" and cover.original is None:
            raise InputError("si-uniward needs a cover that is not yet a JPEG", "give it a PNG, and name the output .jpg")
        if name in ON_JPEG:
            return Method(name, Coefficients(cover.file, cover.original), ON_JPEG[name])
        raise InputError(f"{name} is not a method for JPEG files", f"choose one of {', '.join(ON_JPEG)}")
    name = name or "hill"
    if name in ON_PIXELS:
        return Method(name, Pixels(cover.file), ON_PIXELS[name])
    if name in ON_BLOCK_DCT:
        return Method(name, BlockDct(Pixels(cover.file)), ON_BLOCK_DCT[name])
    raise InputError(
        f"{name} is not a method for lossless images",
        f"choose one of {', '.join(ON_PIXELS | ON_BLOCK_DCT)}" + (", or name the output .jpg" if name in ON_JPEG else ""),
    )
