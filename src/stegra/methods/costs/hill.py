"""HILL. Its filters are in `imaging.texture`, because the capacity of a lossless image is counted with them too."""

from stegra.carriers.base import Domain
from stegra.methods.base import CostMethod

HILL = CostMethod("hill", (Domain.PIXELS,), lambda carrier: carrier.costs(carrier.hill.copy()))
