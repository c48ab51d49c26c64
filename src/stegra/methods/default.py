"""What `hide` uses when no method is named: the least detectable for the cover and the rate."""

from collections.abc import Iterable
from dataclasses import dataclass

from stegra.carriers.base import Carrier, Domain
from stegra.coding.probabilities import Costs
from stegra.container.layouts import Plan
from stegra.methods.base import Method
from stegra.methods.registry import METHODS

_STEERED_FROM = 0.3  # the policies were trained at higher rates, and may lose below this one
_HAND_MADE = {Domain.JPEG: "j-uniward", Domain.PIXELS: "hill", Domain.BRIGHTNESS: "hill"}


@dataclass(frozen=True)
class Default(Method):
    domains: tuple[Domain, ...]
    name = "default"

    def at(self, carrier: Carrier, rate: float) -> Method:
        if carrier.has_side_information:
            return METHODS["si-uniward"]
        return METHODS["learned"] if rate >= _STEERED_FROM else hand_made(carrier)

    def costs(self, carrier: Carrier) -> Costs:
        return self.at(carrier, 0).costs(carrier)

    def plans(self, carrier: Carrier, bits: int) -> Iterable[Plan]:
        return self.at(carrier, bits / max(carrier.units(), 1)).plans(carrier, bits)


def hand_made(carrier: Carrier) -> Method:
    """J-UNIWARD or HILL: the costs that `learned` steers."""
    return METHODS[_HAND_MADE[carrier.domain]]


SAFEST = Default((Domain.JPEG, Domain.BRIGHTNESS, Domain.PIXELS))
ROOMIEST = Default((Domain.JPEG, Domain.PIXELS))
"""Changes each channel on its own, which holds three times as much."""


def default(allow_detectable: bool) -> Method:
    return ROOMIEST if allow_detectable else SAFEST
