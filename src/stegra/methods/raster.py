"""The DCT paper's baseline: fixed coefficients in raster order, and no coder."""

from collections.abc import Iterable
from itertools import repeat

from stegra.carriers.base import Carrier, Domain
from stegra.container.layouts import Plan
from stegra.methods.base import Method


class Raster(Method):
    name = "raster"
    domains = (Domain.JPEG, Domain.BLOCK_DCT)

    def plans(self, carrier: Carrier, bits: int) -> Iterable[Plan]:
        return repeat(Plan(carrier.uniform_costs(), raster=True), 2)


RASTER = Raster()
