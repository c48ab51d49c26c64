"""Hand-made costs, balanced for each photo and payload."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stegra.carriers.base import Carrier, Domain
from stegra.carriers.coefficients import Band, Coefficients
from stegra.container.layouts import Plan
from stegra.imaging.files import ImageFile
from stegra.methods import detectability
from stegra.methods.balance.tilting import balanced
from stegra.methods.base import TRIES, Method
from stegra.methods.default import hand_made
from stegra.methods.registry import METHODS

_BANDS = 4
_AMPLE = 0.06
"""The share of a limit at which the best detector is right 50.5% of the time."""
_MOST_BITS, _FEWEST_NUMBERS = 20_000, 4_000_000  # outside these, a band is not worth looking for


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
        if band := self._ample_band(carrier, bits):
            yield Plan(band.in_the_whole(balanced(band, base.costs(band), bits)))
        for _ in range(TRIES):  # a second try is rare, so the costs are not kept for it
            yield Plan(balanced(carrier, base.costs(carrier), bits, self.uses_side_information))
        yield from base.plans(carrier, bits)

    def _ample_band(self, carrier: Carrier, bits: int) -> Band | None:
        """A large JPEG's most detailed band, if a detector that looked there alone would still be guessing."""
        if not isinstance(carrier, Coefficients) or self.uses_side_information:
            return None
        if bits > _MOST_BITS or len(carrier.numbers) < _FEWEST_NUMBERS:
            return None
        details = [np.count_nonzero(rows) for rows in np.array_split(carrier.grids(carrier.numbers)[0], _BANDS)]
        band = Band(carrier, int(np.argmax(details)), _BANDS)
        return band if bits <= _AMPLE * detectability.limits(band, self)[0] else None


BALANCED = Balanced("balanced", (Domain.JPEG, Domain.BRIGHTNESS, Domain.PIXELS))
SI_BALANCED = Balanced("si-balanced", (Domain.JPEG,), uses_side_information=True)
