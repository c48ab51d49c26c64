"""How detectable a payload is in one cover, by the calibration that docs/results.md describes.

A detector's deflection d is how far a message moves its score, in deviations of the covers' scores. It is then right
Φ(d / 2) of the time. A method's limit is the payload at which that is 65% for the best of our detectors. A cover's
default limit is that of the default method.
"""

import json
from functools import cache
from pathlib import Path
from statistics import NormalDist

from stegra.carriers.base import Carrier, Domain
from stegra.methods.base import Method
from stegra.methods.room import room

LIMIT_DEFLECTION = 2 * NormalDist().inv_cdf(0.65)
GROWTH = 1.25
"""The deflection grows as this power of the payload."""

_BANDS = ((0.55, "very hard to detect"), (0.65, "hard to detect"), (0.8, "detectable"))
_HAND_MADE = {"jpeg": "j-uniward", "one channel": "hill", "channels apart": "hill"}


@cache
def calibration() -> dict[str, dict[str, float]]:
    """Kind of carrier -> method -> its limit, as a multiple of a cover's `room`."""
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def kind_of(carrier: Carrier) -> str:
    if carrier.domain is Domain.JPEG:
        return "jpeg"
    return "channels apart" if carrier.changes_channels_apart else "one channel"


def is_measured(method: Method, carrier: Carrier) -> bool:
    return method.is_shipped and method.name in calibration()[kind_of(carrier)]


def limits(carrier: Carrier, *methods: Method) -> list[float]:
    """In embedded bits. A method that we have not measured gets the limit of the hand-made costs."""
    kind = kind_of(carrier)
    names = [method.name if is_measured(method, carrier) else _HAND_MADE[kind] for method in methods]
    bits = room(carrier)
    return [calibration()[kind][name] * bits for name in names]


def relative_deflection(fill: float) -> float:
    """Of a payload that is this share of the default limit, in units of the deflection at that limit."""
    return fill**GROWTH


def in_words(method: Method, carrier: Carrier, deflection: float) -> str:
    """`deflection` is relative to that of the method's limit."""
    if not is_measured(method, carrier):
        return "we have not measured how detectable this method is in such a cover: stegra evaluate can"
    accuracy = NormalDist().cdf(LIMIT_DEFLECTION * deflection / 2)
    for most, band in _BANDS:
        if round(accuracy, 6) <= most:
            return f"{band}: by our tests, a trained detector is right 50 to {most:.0%} of the time (50% is guessing)"
    return f"easy to detect: by our tests, a trained detector can be right over {_BANDS[-1][0]:.0%} of the time"
