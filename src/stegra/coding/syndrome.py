"""Embed digits in an array of any size at least cost, and read them back without the costs."""

import numpy as np

from stegra.coding import digits as digit_code
from stegra.coding.polar import polar_code
from stegra.coding.probabilities import Alphabet, Costs
from stegra.crypto import keystream
from stegra.support.threads import parallel_map

RUN = 64
"""Numbers are dealt to segments in runs of this many, so that gathering them reads whole cache lines."""

_SEGMENT = 1 << 18
_SAMPLE = 1 << 13  # numbers that λ is solved on


class ForbiddenChangeError(Exception):
    """The digits could not be embedded without changing a number whose cost is infinite."""


class _Deal:
    """A keyed split into equal segments, each a shuffled sample of the whole array."""

    def __init__(self, size: int, key: bytes) -> None:
        self.segments = segments(size)
        rows = size // (RUN * self.segments)
        self.length = rows * RUN
        self._turns = keystream.words(key, "turns", rows).astype(np.int64)
        self._order = keystream.permutation(key, "order", self.length)

    def _runs(self, segment: int) -> np.ndarray:
        return np.arange(len(self._turns)) * self.segments + (self._turns + segment) % self.segments

    def gather(self, array: np.ndarray, segment: int) -> np.ndarray:
        runs = array[: self.length * self.segments].reshape(-1, RUN)
        return runs.take(self._runs(segment), axis=0).ravel().take(self._order, mode="wrap")  # the quickest mode

    def positions(self, segment: int, chosen: np.ndarray | slice) -> np.ndarray:
        """Where some of a segment's numbers lie in the array."""
        row, place = np.divmod(self._order[chosen], RUN)
        return self._runs(segment)[row] * RUN + place


def segments(size: int) -> int:
    return -(-size // _SEGMENT)


def most_digits(size: int) -> int:
    """The most digits that can be read from `size` numbers."""
    return size - size % (RUN * segments(size)) if size else 0


def residues(values: np.ndarray, modulus: int) -> np.ndarray:
    return values - values // modulus * modulus  # NumPy vectorises // and not %


def embed(numbers: np.ndarray, costs: Costs, alphabet: Alphabet, digits: np.ndarray, key: bytes) -> None:
    """Change `numbers` in place until `extract` gives `digits`."""
    modulus = alphabet.modulus
    deal = _Deal(len(numbers), key)
    code = polar_code(deal.length, -(-len(digits) // deal.segments), modulus)
    padded = np.pad(digits, (0, code.digits * deal.segments - len(digits)))
    messages = digit_code.mask(padded, modulus, key).reshape(deal.segments, -1)
    sample = deal.positions(0, slice(_SAMPLE if 64 * code.digits > code.length else 4 * _SAMPLE))
    lambda_ = alphabet.solve_lambda(numbers[sample].astype(np.int32), costs.take(sample), code.digits / code.length)

    def embed_segment(segment: int) -> None:
        gathered = deal.gather(numbers, segment)
        values = gathered.astype(np.int32)
        up = deal.gather(costs.up, segment)
        down = up if costs.down is costs.up else deal.gather(costs.down, segment)
        # The code is linear, so the changes alone must carry what the cover's own digits lack.
        lacking = residues(messages[segment] + modulus - code.read(residues(gathered, modulus)), modulus)
        changes = code.encode(alphabet.probabilities(values, Costs(up, down), lambda_), lacking)
        changed = np.flatnonzero(changes != 0)
        steps = alphabet.steps(values[changed], changes[changed])
        if np.isinf(np.where(steps > 0, up[changed], down[changed])).any():
            raise ForbiddenChangeError
        numbers[deal.positions(segment, changed)] = values[changed] + steps

    parallel_map(embed_segment, range(deal.segments))


def extract(numbers: np.ndarray, modulus: int, count: int, key: bytes) -> np.ndarray:
    deal = _Deal(len(numbers), key)
    code = polar_code(deal.length, -(-count // deal.segments), modulus)
    messages = parallel_map(lambda i: code.read(residues(deal.gather(numbers, i), modulus)), range(deal.segments))
    return digit_code.mask(np.concatenate(messages)[:count], modulus, key, sign=-1)
