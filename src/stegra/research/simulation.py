"""The parts of an embedding on their own, as arrays shaped like conseal's: costs, probabilities and the coder."""

import math

import numpy as np
from numpy.typing import ArrayLike

from stegra.coding import digits, syndrome
from stegra.coding.probabilities import Alphabet, Costs, bisected
from stegra.errors import CapacityError, InputError
from stegra.imaging.source import ImageSource, file_bytes
from stegra.methods import registry
from stegra.methods.registry import MethodChoice
from stegra.research.covers import Preparation

Pair = tuple[np.ndarray, np.ndarray]
"""For raising each number by one, and for lowering it."""

_KEY = b"stegra research"


def costs(cover: ImageSource, method: MethodChoice = None, component: int = 0) -> Pair:
    """What each change costs, as float32. Infinity forbids it.

    The shape is [rows, columns, 8, 8] for one `component` of a JPEG, [height, width] for a grey image and
    [height, width, channels] for a colour one. By default the method is J-UNIWARD or HILL.
    """
    chosen = registry.parse(method, allow_detectable=True)
    carrier = chosen.carrier(Preparation()(file_bytes(cover)).file)
    found = chosen.costs(carrier)
    raising = carrier.grids(np.where(carrier.numbers < carrier.high, found.up, np.inf))
    lowering = carrier.grids(np.where(carrier.numbers > carrier.low, found.down, np.inf))
    if not 0 <= component < len(raising):
        raise InputError(f"the cover has no component {component}")
    if raising[component].shape[2:] == (1,):
        return raising[component][..., 0], lowering[component][..., 0]
    return raising[component], lowering[component]


def change_probabilities(costs: Pair | np.ndarray, bits: float) -> Pair:
    """Those of an ideal coder: p± = exp(−λρ±) / (1 + exp(−λρ₊) + exp(−λρ₋)), with λ such that their entropy is `bits`.

    Filler and Fridrich, "Gibbs construction in steganography", IEEE Trans. Inf. Forensics Secur., 2010.
    """
    shape = np.shape(costs[0] if isinstance(costs, tuple) else costs)
    checked = Costs.checked(costs, shape).normalised()
    rho = np.stack([checked.up, checked.down]).astype(np.float64)
    is_allowed = np.isfinite(rho)
    rho[~is_allowed] = 0

    def at(lambda_: float) -> tuple[np.ndarray, float]:
        """The probabilities and their entropy, which is λ E[ρ] + log Z."""
        weights = np.exp(-lambda_ * rho) * is_allowed
        totals = 1 + weights.sum(axis=0)
        probabilities = weights / totals
        return probabilities, (lambda_ * np.vdot(probabilities, rho) + np.log(totals).sum()) / math.log(2)

    if not 0 <= bits <= (most := at(0)[1]):
        raise CapacityError(f"these costs allow from 0 to {most:,.0f} bits, not {bits:,}")
    log_lambda = bisected(lambda log_lambda: at(math.exp(log_lambda))[1], bits, -60, 60, tolerance=1e-7)
    raising, lowering = at(math.exp(log_lambda))[0]
    return raising.reshape(shape), lowering.reshape(shape)


def simulate(costs: Pair | np.ndarray, bits: float, seed: int | None = None) -> np.ndarray:
    """The changes of an ideal coder, as int8 −1, 0 or +1. They carry no message."""
    raising, lowering = change_probabilities(costs, bits)
    draws = np.random.default_rng(seed).random(raising.shape)
    return (draws < raising).astype(np.int8) - (draws > 1 - lowering)


def embed(numbers: ArrayLike, costs: Pair | np.ndarray, message: bytes, key: bytes = _KEY) -> np.ndarray:
    """Whole numbers near these, from which `extract` reads the message. It is neither encrypted nor checked."""
    stego = _whole_numbers(numbers, len(message))
    limits = np.iinfo(stego.dtype)
    alphabet = Alphabet(3, max(limits.min, -(1 << 30)), min(limits.max, 1 << 30))
    checked = Costs.checked(costs, stego.shape).normalised()
    try:
        if message:
            syndrome.embed(stego.reshape(-1), checked, alphabet, digits.from_bytes(message, 3), key)
    except syndrome.ForbiddenChangeError:
        raise CapacityError("too few of the numbers may be changed to hold this message") from None
    return stego


def extract(numbers: ArrayLike, length: int, key: bytes = _KEY) -> bytes:
    """The `length` bytes that `embed` put into these numbers."""
    flat = _whole_numbers(numbers, length).ravel()
    return digits.to_bytes(syndrome.extract(flat, 3, digits.count(length, 3), key), 3, length) if length else b""


def _whole_numbers(numbers: ArrayLike, length: int) -> np.ndarray:
    """A copy."""
    array = np.array(numbers, order="C")
    if array.dtype.kind not in "iu" or np.abs(array).max(initial=0) >= 1 << 30:
        raise InputError("the coder takes an array of whole numbers below 2³⁰")
    if digits.count(length, 3) > syndrome.most_digits(array.size):
        raise CapacityError(f"{array.size:,} numbers cannot hold {length:,} bytes")
    return array
