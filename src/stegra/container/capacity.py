"""How much a cover holds."""

import math
from dataclasses import dataclass

import numpy as np

from stegra.carriers.base import Carrier, Domain
from stegra.container import envelope
from stegra.container.layouts import head_positions
from stegra.container.payload import FILE_OVERHEAD
from stegra.errors import CapacityError, InputError, in_units

SAFE_RATE = 0.4
_DENSEST = 0.9  # bits a changeable number: above this the coder starts to need forbidden changes
_HEAD_MARGIN = 0.85  # changeable numbers in the head's sample, for each of its bits
_LEAST_PAYLOAD = 2
_FEWEST_FLAT_UNITS = 2048  # enough for the envelope and a few words


@dataclass(frozen=True)
class Capacity:
    units: int
    max_rate: float
    most: int
    """The largest packed payload that the coder can embed, whatever the rate."""
    has_more_to_give: bool = False
    """Whether the carrier leaves out some of the file's numbers for the sake of stealth."""

    @classmethod
    def of(
        cls, carrier: Carrier, max_rate: float | None, dry_share: float = 1, may_be_flat: bool = False
    ) -> "Capacity":
        """`dry_share` is how much of the carrier the method lets the coder change."""
        if max_rate is not None and not max_rate > 0:
            raise InputError(f"the rate must be above 0, not {max_rate}")
        usable = dry_share * changeable(carrier)
        sample = carrier.numbers[:: len(carrier.numbers) // 100_000 | 1]
        one_way = np.mean((sample == carrier.low) | (sample == carrier.high))  # these hold a bit, and the rest a trit
        trits = usable * (1 - one_way + one_way / math.log2(3))
        most = int(_DENSEST * trits / 8) - envelope.OVERHEAD
        if trits / len(carrier.numbers) * len(head_positions(len(carrier.numbers))) < _HEAD_MARGIN * envelope.HEAD_BITS:
            most = 0
        units = carrier.units()
        if may_be_flat:
            units = max(units, int(carrier.flat_share * len(carrier.numbers)), min(int(usable), _FEWEST_FLAT_UNITS))
        return cls(units, SAFE_RATE if max_rate is None else max_rate, most, carrier.domain is Domain.BRIGHTNESS)

    @property
    def payload(self) -> int:
        """The largest packed payload within the rate, which counts every embedded bit."""
        if math.isinf(self.max_rate):
            return self.most
        return min(int(self.max_rate * self.units / 8) - envelope.OVERHEAD, self.most)

    @property
    def name_bytes(self) -> int:
        """What is kept aside for a file's name: the longest possible, unless that is over a 25th of the payload."""
        return min(max(self.payload // 25, 16), 255)

    @property
    def content(self) -> int:
        """The bytes of one incompressible file that fit."""
        return max(self.payload - 1 - FILE_OVERHEAD - self.name_bytes, 0)

    def rate(self, payload: int) -> float:
        return 8 * (payload + envelope.OVERHEAD) / max(self.units, 1)

    def check(self, payload: int) -> None:
        if payload <= self.payload:
            return
        larger = "choose a larger or more detailed photo"
        if self.payload < _LEAST_PAYLOAD:
            raise CapacityError(
                "the image is too small or too flat to hide anything in", f"{larger}, or try --allow-detectable"
            )
        rate = "the default rate" if self.max_rate == SAFE_RATE else f"a rate of {self.max_rate:g}"
        hint = f"{larger}, or split the secret"
        if self.has_more_to_give:
            hint += ", or accept easy detection with --allow-detectable, which holds up to three times as much"
        if payload <= self.most and self.rate(payload) <= 2:
            hint = f"{larger}, or accept easier detection with --max-rate {math.ceil(100 * self.rate(payload)) / 100:g}"
        needs, holds = in_units(payload), in_units(self.payload)
        if needs == holds:
            needs, holds = f"{payload:,} bytes", f"{self.payload:,} bytes"
        limit = "at any rate" if self.payload == self.most else f"at {rate}"
        raise CapacityError(f"the secret needs {needs} once packed, but the cover holds {holds} {limit}", hint)


def changeable(carrier: Carrier) -> int:
    """About how many numbers the body may change: neither the wet ones nor the head's."""
    size = len(carrier.numbers)
    if size < envelope.SMALLEST_CARRIER:
        raise CapacityError("the image is too small to hold a message", "use a photo of at least 64 × 64 pixels")
    return (size - len(carrier.wet())) * (size - len(head_positions(size))) // size


def nominal_bytes(carrier: Carrier, rate: float) -> int:
    """The payload at a rate as papers count it."""
    return max(int(rate * carrier.nominal_units() / 8), 1)
