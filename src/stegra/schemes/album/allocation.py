"""Share a secret among photos so that all have the same fill, and say how much an album holds."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stegra import limits
from stegra.container import envelope
from stegra.container.capacity import Capacity
from stegra.errors import CapacityError
from stegra.schemes.album import pooling
from stegra.schemes.album.parts import DIGEST_BYTES, HEADER_BYTES, MARGIN, MOST_SYMBOLS, SYMBOL_SIZES
from stegra.support.words import counted, in_units

_FILLS = range(-40 << 16, 40 << 16)  # log₂ of a fill, in steps of 2⁻¹⁶


@dataclass(frozen=True)
class PhotoCapacity:
    """In bytes of payload."""

    default_limit: int
    most: int
    """What it may hold on its own."""

    @classmethod
    def of(cls, capacity: Capacity) -> "PhotoCapacity":
        return cls(capacity.payload_at_limit, capacity.payload)


@dataclass(frozen=True)
class Allocation:
    symbol_bytes: int
    counts: dict[int, int]
    """The symbols of each photo that is used, by its place among the photos."""
    deflection: float
    """Of those photos, pooled."""


class Allocator:
    """Every size in it counts the envelope, since a detector sees those bytes too."""

    def __init__(self, photos: Sequence[PhotoCapacity], spare: int, recipients: int, is_pooled: bool) -> None:
        """With `is_pooled`, the photos' pooled deflection may not pass 1. Otherwise each may be filled to capacity."""
        self._spare = spare
        self._is_pooled = is_pooled
        self._overhead = envelope.OVERHEAD + part_overhead(recipients)
        self._margin = MARGIN if spare else 0  # with no loss, the secret's own symbols all arrive
        self._limits = np.array([max(photo.default_limit, 0) + envelope.OVERHEAD for photo in photos], np.int64)
        self._capacities = np.array([photo.most + envelope.OVERHEAD for photo in photos], np.int64)

    def capacity(self) -> int:
        """The largest packed secret that fits. Every smaller one fits too."""
        most = max(min(self._best(size)[1], MOST_SYMBOLS) * size for size in SYMBOL_SIZES)
        return min(max(most - DIGEST_BYTES, 0), limits.SECRET_BYTES)

    def allocate(self, payload: int) -> Allocation:
        """Over as many of the photos as can take part, at the least fill that lets any `spare` of them be lost."""
        length = DIGEST_BYTES + payload
        size = next(size for size in SYMBOL_SIZES if length <= MOST_SYMBOLS * size)
        needed = -(-length // size)
        photos = next((photos for photos in self._choices() if self._holds(photos, size) >= needed), None)
        if photos is None:
            raise self._too_large(payload, size, needed)
        ceilings = np.minimum(self._ceilings(photos, size), needed + self._margin)

        def counts_at(step: int) -> np.ndarray:
            wanted = (2 ** (step / (1 << 16)) * self._limits[photos] - self._overhead) // size
            return np.minimum(np.maximum(wanted, 1), ceilings).astype(np.int64)

        counts = counts_at(_FILLS[bisect_left(_FILLS, needed, key=lambda step: self._surviving(counts_at(step)))])
        used = photos[counts > 0]
        counts = counts[counts > 0]
        fills = (counts * size + self._overhead) / self._limits[used]
        return Allocation(size, dict(sorted(zip(used.tolist(), counts.tolist(), strict=True))), pooling.pooled(fills))

    def _choices(self) -> list[np.ndarray]:
        """All the photos, and then ever fewer of the roomiest: a small photo can add more deflection than room."""
        roomiest_first = np.argsort(-self._limits, kind="stable")
        fewest = 1 if self._is_pooled else len(roomiest_first)
        return [roomiest_first[:count] for count in range(len(roomiest_first), fewest - 1, -1)]

    def _best(self, size: int) -> tuple[np.ndarray, int]:
        """The choice of photos that holds the most symbols of this size, and that number."""
        photos = max(self._choices(), key=lambda photos: self._holds(photos, size))
        return photos, self._holds(photos, size)

    def _holds(self, photos: np.ndarray, size: int) -> int:
        return self._surviving(self._ceilings(photos, size))

    def _ceilings(self, photos: np.ndarray, size: int) -> np.ndarray:
        """The most symbols that each of these photos may hold, in an album of just these."""
        most = self._capacities[photos]
        if self._is_pooled:
            most = np.minimum(most, (pooling.most_fill(len(photos)) * self._limits[photos]).astype(np.int64))
        return np.maximum(most - self._overhead, 0) // size

    def _surviving(self, counts: np.ndarray) -> int:
        """The symbols that can be relied on once the largest parts are lost."""
        return int(np.sort(counts)[::-1][self._spare :].sum()) - self._margin

    def _too_large(self, payload: int, size: int, needed: int) -> CapacityError:
        photos = len(self._limits)
        best = self._best(size)[0] if self.capacity() else np.arange(photos)
        more = range(len(best) + 1, limits.ALBUM_PHOTOS + 1)
        enough = next((count for count in more if self._holds(np.resize(best, count), size) >= needed), None)
        hint = f"even {limits.ALBUM_PHOTOS:,} such photos, the most for an album, would not hold it: choose larger ones"
        if enough:
            hint = f"use about {enough + photos - len(best):,} such photos"
        if self._is_pooled:
            hint += ", or accept easier detection with --allow-detectable"
        problem = f"the secret needs {in_units(payload)} once packed, but an album of {counted(photos, 'photo')}"
        if self._spare:
            problem += f", {self._spare} of them spare,"
        return CapacityError(f"{problem} holds {in_units(self.capacity())}", hint)


def holds_a_part(capacity: Capacity, recipients: int) -> bool:
    return capacity.payload > part_overhead(recipients)


def part_overhead(recipients: int) -> int:
    """What a part takes of a photo's capacity besides its symbols."""
    return HEADER_BYTES + envelope.recipient_bytes(recipients)
