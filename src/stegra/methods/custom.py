"""A user's own cost function."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import repeat
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from stegra.carriers.base import Carrier, Domain
from stegra.coding.probabilities import Costs
from stegra.container.layouts import Plan
from stegra.errors import InputError
from stegra.methods.base import Method

CostFunction = Callable[..., ArrayLike | tuple[ArrayLike, ArrayLike]]
"""pixels [height, width, channels], or a JPEG component's coefficients [rows, columns, 8, 8] and table [8, 8]
-> costs of that shape, or a pair (raising, lowering). Infinity forbids a change.
"""

_TRIES = 20  # a cost function may forbid most changes, and the coder then needs more luck with the salt
_WEIGHED: "WeakKeyDictionary[Carrier, Costs]" = WeakKeyDictionary()  # the capacity and the plans ask for the same


@dataclass(frozen=True)
class CustomCosts(Method):
    name: str
    function: CostFunction
    domains = (Domain.JPEG, Domain.PIXELS)
    is_shipped = False

    def costs(self, carrier: Carrier) -> Costs:
        if carrier not in _WEIGHED:
            parts = [self._weigh(*arguments) for arguments in carrier.cost_arguments()]
            up = np.concatenate([part.up for part in parts])
            down = np.concatenate([part.down for part in parts])
            _WEIGHED[carrier] = carrier.costs(up, down)
        return _WEIGHED[carrier]

    def dry_share(self, carrier: Carrier) -> float:
        """A number that may move both ways holds a trit, and one that may move one way a bit."""
        costs = self.costs(carrier)
        rises, falls = np.isfinite(costs.up), np.isfinite(costs.down)
        trits = np.count_nonzero(rises & falls) + np.count_nonzero(rises ^ falls) / math.log2(3)
        return float(trits / max(len(carrier.numbers) - len(carrier.wet()), 1))

    def plans(self, carrier: Carrier, bits: int) -> Iterable[Plan]:
        return repeat(Plan(self.costs(carrier).normalised()), _TRIES)

    def _weigh(self, *arguments: np.ndarray) -> Costs:
        """The function gets copies, so that it cannot harm the cover."""
        self._check_signature(arguments)
        return Costs.checked(self.function(*(array.copy() for array in arguments)), arguments[0].shape)

    def _check_signature(self, arguments: tuple[np.ndarray, ...]) -> None:
        from inspect import signature

        try:
            signature(self.function).bind(*arguments)
        except TypeError:
            raise InputError(
                f"{self.name} does not take the arguments of this kind of cover",
                "a cost function takes (pixels) for a lossless image, and (coefficients, table) for a JPEG",
            ) from None
        except ValueError:  # compiled functions may not tell their signature
            pass
