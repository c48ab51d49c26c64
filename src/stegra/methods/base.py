"""What every method offers. A method decides where changes go; the reader never needs to know it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from typing import Any

from stegra import carriers
from stegra.carriers.base import Carrier, Domain
from stegra.coding.probabilities import Costs
from stegra.container.layouts import Plan
from stegra.errors import InputError
from stegra.imaging.files import ImageFile

TRIES = 6


class Method(ABC):
    name: str
    domains: tuple[Domain, ...]
    weights: Path | None = None
    ablation: str | None = None

    @property
    def is_shipped(self) -> bool:
        """Whether it is the method that we measured, and not a user's own costs or weights."""
        return self.weights is None and self.ablation is None

    @abstractmethod
    def plans(self, carrier: Any, bits: int) -> Iterable[Plan]:
        """Ways to embed so many bits. The next is tried, with a new salt, if the coder finds one too tight."""

    def suits(self, file: ImageFile) -> bool:
        return any(domain in self.domains for domain in carriers.domains(file))

    def carrier(self, file: ImageFile) -> Carrier:
        available = carriers.domains(file)
        for domain in available:
            if domain in self.domains:
                return carriers.of(file, domain)
        from stegra.methods.registry import METHODS

        hint = f"choose one of {', '.join(name for name, method in METHODS.items() if method.suits(file))}"
        if Domain.JPEG in self.domains:
            hint += ", or name the output .jpg"
        raise InputError(f"{self.name} is not a method for {carriers.of(file).domain.value}", hint)

    def roomiest(self) -> "Method":
        """The form that changes each colour channel on its own, which holds three times as much."""
        if Domain.BRIGHTNESS not in self.domains:
            return self
        domains = tuple(domain for domain in self.domains if domain is not Domain.BRIGHTNESS)
        return replace(self, domains=domains)  # type: ignore[type-var]  # every such method is a dataclass

    def at(self, carrier: Carrier) -> "Method":
        """The method that really embeds in this carrier."""
        return self

    def costs(self, carrier: Any) -> Costs:
        raise InputError(
            f"{self.name} has no fixed costs: they depend on the payload", "name a method such as hill or j-uniward"
        )

    def dry_share(self, carrier: Carrier) -> float:
        """How much of the carrier's capacity the method leaves usable."""
        return 1

    def with_weights(self, path: Path) -> "Method":
        raise InputError(f"{self.name} takes no weights", "name learned or ppo as the method")

    def variant(self, text: str) -> "Method":
        """What "name:text" stands for: an ablation, or else a file of weights."""
        return self.with_weights(Path(text))


@dataclass(frozen=True)
class CostMethod(Method):
    """Additive costs, minimised by the syndrome coder."""

    name: str
    domains: tuple[Domain, ...]
    weigh: Callable[[Any], Costs]

    def costs(self, carrier: Carrier) -> Costs:
        return self.weigh(carrier)

    def plans(self, carrier: Carrier, bits: int) -> Iterable[Plan]:
        return repeat(Plan(self.costs(carrier)), TRIES)
