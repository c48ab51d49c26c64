"""The DCT paper's baseline: fixed coefficients in raster order, and no coder."""

from collections.abc import Iterable
from itertools import repeat

import numpy as np

from stegra.carriers.base import Carrier, Domain
from stegra.coding.probabilities import Costs
from stegra.container.layouts import Plan
from stegra.methods.base import Method


class Raster(Method):
    name = "raster"
    domains = (Domain.JPEG, Domain.BLOCK_DCT)

    def plans(self, carrier: Carrier, bits: int) -> Iterable[Plan]:
        costs = np.ones(len(carrier.numbers), np.float32)
        costs[carrier.unchangeable()] = np.inf
        return repeat(Plan(Costs(costs, costs), raster=True), 2)


RASTER = Raster()
