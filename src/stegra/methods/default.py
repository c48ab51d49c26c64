"""What `hide` uses when no method is named: the least detectable for the cover."""

from collections.abc import Iterable
from dataclasses import dataclass

from stegra.carriers.base import Carrier, Domain
from stegra.coding.probabilities import Costs
from stegra.container.layouts import Plan
from stegra.methods.base import Method
from stegra.methods.registry import METHODS

_HAND_MADE = {Domain.JPEG: "j-uniward", Domain.PIXELS: "hill", Domain.BRIGHTNESS: "hill"}


@dataclass(frozen=True)
class Default(Method):
    domains: tuple[Domain, ...]
    name = "default"

    def at(self, carrier: Carrier) -> Method:
        if carrier.domain is not Domain.JPEG:
            return METHODS["learned"]
        return METHODS["si-balanced" if carrier.has_side_information else "balanced"]

    def costs(self, carrier: Carrier) -> Costs:
        return hand_made(carrier).costs(carrier)

    def plans(self, carrier: Carrier, bits: int) -> Iterable[Plan]:
        return self.at(carrier).plans(carrier, bits)


def hand_made(carrier: Carrier) -> Method:
    """J-UNIWARD or HILL: the costs that `balanced` tilts."""
    return METHODS[_HAND_MADE[carrier.domain]]


SAFEST = Default((Domain.JPEG, Domain.BRIGHTNESS, Domain.PIXELS))
