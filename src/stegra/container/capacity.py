"""How much a cover holds."""

import math
from dataclasses import dataclass

import numpy as np

from stegra.carriers.base import Carrier, Domain
from stegra.container import envelope
from stegra.container.layouts import head_positions
from stegra.container.payload import content_of
from stegra.errors import CapacityError, InputError
from stegra.support.words import in_units

FULL_RATE = 0.4
"""What a cover holds if the user accepts detection. The default limit is never above it."""

_DENSEST = 0.9  # bits a changeable number: above this the coder starts to need forbidden changes
_HEAD_MARGIN = 0.85  # changeable numbers in the head's sample, for each of its bits
_LEAST_PAYLOAD = 2
_FEWEST_FLAT_UNITS = 2048  # enough for the envelope and a few words


@dataclass(frozen=True)
class Capacity:
    units: int
    limit: float
    """The default limit, in embedded bits: those at which the default method is detected 65% of the time."""
    method_limit: float
    """The same for the method that was chosen. It decides the advice, and not what fits."""
    max_rate: float | None
    """The user's choice, in place of that limit."""
    most: int
    """The largest packed payload that the coder can embed, whatever the rate."""
    has_more_to_give: bool = False
    """Whether the carrier leaves out some of the file's numbers for the sake of stealth."""

    @classmethod
    def of(
        cls,
        carrier: Carrier,
        limits: tuple[float, float],
        max_rate: float | None,
        dry_share: float = 1,
        allow_detectable: bool = False,
    ) -> "Capacity":
        """`limits` are the default's and the method's. `dry_share` is how much of the carrier the method leaves dry."""
        check_rate(max_rate)
        units = carrier.units()
        if allow_detectable:
            usable = int(dry_share * changeable(carrier))
            units = max(units, int(carrier.flat_share * len(carrier.numbers)), min(usable, _FEWEST_FLAT_UNITS))
            max_rate = max_rate or FULL_RATE
        return cls(units, *limits, max_rate, largest_payload(carrier, dry_share), carrier.domain is Domain.BRIGHTNESS)

    @property
    def payload(self) -> int:
        """The largest packed payload within the limit or the rate, which count every embedded bit."""
        if self.max_rate is None:
            return min(self.payload_at_limit, self._payload_at(FULL_RATE))
        return self._payload_at(self.max_rate)

    @property
    def payload_at_limit(self) -> int:
        return int(self.limit / 8) - envelope.OVERHEAD

    @property
    def content(self) -> int:
        """The bytes of one incompressible file that fit."""
        return content_of(self.payload)

    def rate(self, payload: int) -> float:
        return 8 * (payload + envelope.OVERHEAD) / max(self.units, 1)

    def fill(self, payload: int) -> float:
        """The embedded bits over those of the default limit."""
        return 8 * (payload + envelope.OVERHEAD) / max(self.limit, 1)

    def check(self, payload: int) -> None:
        if payload <= self.payload:
            return
        larger = "choose a larger or more detailed photo"
        if self.payload < _LEAST_PAYLOAD and self._payload_at(self.max_rate or FULL_RATE) < _LEAST_PAYLOAD:
            raise CapacityError(
                "the image is too small or too flat to hide anything in", f"{larger}, or try --allow-detectable"
            )
        needs, holds = in_units(payload), in_units(max(self.payload, 0))
        if needs == holds:
            needs, holds = f"{payload:,} bytes", f"{self.payload:,} bytes"
        if self.payload == self.most:
            within = "at any rate"
        elif self.max_rate is None:
            within = "within its default limit"
        else:
            within = f"at a rate of {self.max_rate:g}"
        remedies = [larger, "spread the secret over a folder of photos with --spread"]
        if options := " or ".join(self._roomier_options(payload)):
            remedies.append(f"accept easier detection with {options}")
        raise CapacityError(
            f"the secret needs {needs} once packed, but the cover holds {holds} {within}",
            f"{', '.join(remedies[:-1])}, or {remedies[-1]}",
        )

    def _payload_at(self, rate: float) -> int:
        return self.most if math.isinf(rate) else min(int(rate * self.units / 8) - envelope.OVERHEAD, self.most)

    def _roomier_options(self, payload: int) -> list[str]:
        full = self._payload_at(FULL_RATE)
        options = []
        if self.has_more_to_give:
            options.append(f"--allow-detectable (up to about {in_units(3 * full)})")
        elif self.max_rate is None and full > self.payload:
            options.append(f"--allow-detectable (up to {in_units(full)})")
        if (payload > full or self.max_rate is not None) and payload <= self.most and self.rate(payload) <= 2:
            options.append(f"--max-rate {math.ceil(100 * self.rate(payload)) / 100:g}")
        return options


def check_rate(max_rate: float | None) -> None:
    if max_rate is not None and not max_rate > 0:
        raise InputError(f"the rate must be above 0, not {max_rate}")


def largest_payload(carrier: Carrier, dry_share: float = 1) -> int:
    """What the coder can embed, whatever the rate."""
    sample = carrier.numbers[:: len(carrier.numbers) // 100_000 | 1]
    one_way = np.mean((sample == carrier.low) | (sample == carrier.high))  # these hold a bit, and the rest a trit
    trits = dry_share * changeable(carrier) * (1 - one_way + one_way / math.log2(3))
    if trits / len(carrier.numbers) * len(head_positions(len(carrier.numbers))) < _HEAD_MARGIN * envelope.HEAD_BITS:
        return 0
    return int(_DENSEST * trits / 8) - envelope.OVERHEAD


def changeable(carrier: Carrier) -> int:
    """About how many numbers the body may change: neither the wet ones nor the head's."""
    size = len(carrier.numbers)
    if size < envelope.SMALLEST_CARRIER:
        raise CapacityError("the image is too small to hold a message", "use a photo of at least 64 × 64 pixels")
    return (size - len(carrier.wet())) * (size - len(head_positions(size))) // size


def nominal_bytes(carrier: Carrier, rate: float) -> int:
    """The payload at a rate as papers count it."""
    return max(int(rate * carrier.nominal_units() / 8), 1)
