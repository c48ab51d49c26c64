"""Hand-made costs, balanced for each photo and payload."""

from collections.abc import Iterator
from dataclasses import dataclass

from stegra.carriers.base import Carrier, Domain
from stegra.container.layouts import Plan
from stegra.imaging.files import ImageFile
from stegra.methods.balance.tilting import balanced
from stegra.methods.base import TRIES, Method
from stegra.methods.default import hand_made
from stegra.methods.registry import METHODS


@dataclass(frozen=True)
class Balanced(Method):
    name: str
    domains: tuple[Domain, ...]
    uses_side_information: bool = False

    def carrier(self, file: ImageFile) -> Carrier:
        return METHODS["si-uniward"].carrier(file) if self.uses_side_information else super().carrier(file)

    def plans(self, carrier: Carrier, bits: int) -> Iterator[Plan]:
        """A cover that is nearly as full as the coder allows may have to do without the tilts."""
        base = METHODS["si-uniward"] if self.uses_side_information else hand_made(carrier)
        for _ in range(TRIES):  # a second try is rare, so the costs are not kept for it
            yield Plan(balanced(carrier, base.costs(carrier), bits, self.uses_side_information))
        yield from base.plans(carrier, bits)


BALANCED = Balanced("balanced", (Domain.JPEG, Domain.BRIGHTNESS, Domain.PIXELS))
SI_BALANCED = Balanced("si-balanced", (Domain.JPEG,), uses_side_information=True)
