"""How detectable photos are together, for an analyst who pools the evidence of all of them.

A photo's fill is the bytes that it holds over those of its default limit. Deflections are in units of the one that a
photo has at that limit.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache

from stegra.methods.detectability import relative_deflection

_STEPS = 1 << 30


def pooled(fills: Iterable[float]) -> float:
    """Independent deflections add in squares."""
    return math.hypot(*map(relative_deflection, fills))


@cache
def most_fill(photos: int) -> float:
    """The fill that gives so many photos a pooled deflection of 1."""
    beyond = bisect_right(range(_STEPS + 1), 1 / math.sqrt(photos), key=lambda step: relative_deflection(step / _STEPS))
    return (beyond - 1) / _STEPS
