"""The ordinary scheme: a sealed payload goes through the syndrome coder, to where a method wants it."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from stegra import carriers
from stegra.carriers.base import Carrier, UnreachableError
from stegra.coding.syndrome import ForbiddenChangeError
from stegra.container import envelope
from stegra.container.capacity import Capacity
from stegra.container.layouts import Plan
from stegra.container.locks import Lock, Locks
from stegra.container.payload import Kind, kind_byte
from stegra.errors import CapacityError, NoMessageError
from stegra.forensics import vetting
from stegra.imaging import files
from stegra.methods import detectability
from stegra.methods.base import Method
from stegra.methods.default import SAFEST
from stegra.schemes.base import Message, Scheme, Search
from stegra.schemes.stego import Stego

if TYPE_CHECKING:
    from stegra.imaging.cover import Cover

log = logging.getLogger(__name__)


class Adaptive(Scheme):
    def find(self, search: Search) -> Message | None:
        """A kind that no scheme knows is ours too, so that unpacking it asks for an upgrade."""
        message = search.in_envelope
        has_own_scheme = message and Kind.PICTURE <= kind_byte(message.payload) <= max(Kind)
        return None if has_own_scheme else message


ADAPTIVE = Adaptive()


def capacity_of(cover: "Cover", carrier: Carrier, method: Method, max_rate: float | None) -> Capacity:
    method = method.at(carrier)
    by_default = SAFEST.at(carrier)
    limit, method_limit = detectability.limits(carrier, by_default, method)
    if method is not by_default and carrier.domain is not carriers.domains(cover.file)[0]:
        (limit,) = detectability.limits(SAFEST.carrier(cover.file), by_default)
    return Capacity.of(carrier, (limit, method_limit), max_rate, method.dry_share(carrier), cover.is_unvetted)


def detection_in_words(cover: "Cover", carrier: Carrier, method: Method, capacity: Capacity, deflection: float) -> str:
    """`deflection` is what the default method would have, relative to that of the default limit."""
    method = method.at(carrier)
    deflection *= detectability.relative_deflection(capacity.limit / max(capacity.method_limit, 1))
    return _giveaway(cover, carrier, method) or detectability.in_words(method, carrier, deflection)


def _giveaway(cover: "Cover", carrier: Carrier, method: Method) -> str:
    """What shows a message at any rate, if anything does. Our measurements say nothing of such a cover."""
    if cover.is_unvetted:
        if weakness := vetting.weakness_of(cover.file):
            return f"expect anyone to detect the message: the cover {weakness.flaw.value}"
        if carrier.units() < carrier.flat_share * len(carrier.numbers):
            return "expect anyone to detect the message: the cover is too flat to hide changes in"
    if carrier.changes_channels_apart and not detectability.is_measured(method, carrier):
        return "expect a detector that compares the colour channels to find the message: each was changed on its own"
    return ""


def hide_payload(cover: "Cover", payload: bytes, locks: Locks, method: Method, max_rate: float | None) -> Stego:
    carrier = method.carrier(cover.file)
    log.info("weighing the cover")
    capacity = capacity_of(cover, carrier, method, max_rate)
    capacity.check(len(payload) + envelope.recipient_bytes(locks.recipients))
    return hide_within(capacity, cover, carrier, payload, locks, method)


def hide_within(
    capacity: Capacity,
    cover: "Cover",
    carrier: Carrier,
    payload: bytes,
    locks: Locks,
    method: Method,
    pooled: float | None = None,
) -> Stego:
    """A payload that is known to fit. `pooled` is an album's deflection, which counts in place of this photo's own."""
    size = len(payload) + envelope.recipient_bytes(locks.recipients)
    deflection = pooled or detectability.relative_deflection(capacity.fill(size))
    method = method.at(carrier)
    data, numbers = embed_checked(
        carrier, method.plans(carrier, 8 * (len(payload) + envelope.OVERHEAD)), payload, locks
    )
    return Stego(
        data,
        cover.file.format,
        method.name,
        capacity.rate(size),
        carrier.unit,
        changes=int(np.count_nonzero(numbers != carrier.numbers)),
        notes=cover.notes_once_written(),
        detection=detection_in_words(cover, carrier, method, capacity, deflection),
    )


def embed_checked(
    carrier: Carrier, plans: Iterable[Plan], payload: bytes, locks: Iterator[Lock]
) -> tuple[bytes, np.ndarray]:
    """The finished file and its numbers, from the first plan whose file gives the payload back."""
    for plan in plans:
        lock = next(locks)
        with suppress(ForbiddenChangeError, UnreachableError, NoMessageError):
            log.info("embedding")
            numbers = envelope.embed(carrier, plan, payload, lock)
            del plan  # its costs are the largest arrays, and writing needs memory too
            log.info("writing the image")
            data = carrier.write(numbers)
            log.info("reading the message back")
            written = carriers.of(files.read(data, carrier.file.format), carrier.domain)
            if envelope.extract(written, lock.known)[0] == payload:
                return data, numbers
    raise CapacityError(
        "too little of the image may be changed to hold this secret", "choose a larger photo with less transparency"
    )
