"""How detectable photos are together, for an analyst who pools the evidence of all of them.

A photo's fill is the bytes that it holds over those of its default limit. Deflections are in units of the one that a
photo has at that limit.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache

_STEPS = 1 << 30


def deflection(fill: float) -> float:
    return fill**1.2


def pooled(fills: Iterable[float]) -> float:
    """Independent deflections add in squares."""
    return math.hypot(*map(deflection, fills))


@cache
def most_fill(photos: int) -> float:
    """The fill that gives so many photos a pooled deflection of 1."""
    beyond = bisect_right(range(_STEPS + 1), 1 / math.sqrt(photos), key=lambda step: deflection(step / _STEPS))
    return (beyond - 1) / _STEPS


def in_words(pooled_deflection: float) -> str:
    if pooled_deflection <= 1:
        return "taken together, the photos are no easier to detect than one photo that is filled to its default limit"
    return (
        "taken together, the photos are easier to detect than one that is filled to its default limit: "
        f"an analyst who pools them has {pooled_deflection:.1f} times the signal"
    )
