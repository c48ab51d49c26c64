"""A payload into a cover and out of a file, through the coder."""

import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from random import Random

import numpy as np

from stegra.carriers.base import Carrier, UnreachableError
from stegra.carriers.block_dct import BlockDct
from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.coding.syndrome import ForbiddenChangeError
from stegra.container import envelope
from stegra.container.capacity import Capacity
from stegra.container.envelope import Lock
from stegra.container.layouts import Plan
from stegra.crypto import keys
from stegra.crypto.keys import Passphrase
from stegra.errors import CapacityError, NoMessageError
from stegra.imaging.cover import Cover, ImageFile, kind_of, read
from stegra.imaging.formats.jpeg import Jpeg
from stegra.methods import registry
from stegra.schemes.stego import Stego

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Found:
    payload: bytes
    key: bytes
    file: ImageFile


def extract(data: bytes, passphrase: Passphrase) -> Found:
    log.info("reading the image")
    kind = kind_of(data)
    if kind.rewritable:
        file = read(data, kind.format)
        for carrier in _carriers(file):
            with suppress(NoMessageError):
                return Found(*envelope.extract(carrier, partial(keys.image_key, passphrase)), file)
    raise NoMessageError


def new_locks(passphrase: Passphrase, random: Random | None = None) -> Iterator[Lock]:
    """Locks with fresh salts. The first key is stretched in the background, while the caller reads the cover."""
    keys.check(passphrase)
    pool = ThreadPoolExecutor(1)
    first = pool.submit(Lock.new, passphrase, random)
    pool.shutdown(wait=False)
    return chain((future.result() for future in [first]), (Lock.new(passphrase, random) for _ in count()))


def hide_payload(
    cover: Cover, payload: bytes, locks: Iterator[Lock], method: str | None = None, max_rate: float | None = None
) -> Stego:
    chosen = registry.choose(cover, method)
    log.info("weighing the cover")
    room = Capacity.of(chosen.carrier, max_rate)
    room.check(len(payload))
    chosen = chosen.at(room.rate(len(payload)))
    plans = chosen.plans(8 * (len(payload) + envelope.OVERHEAD))
    data, numbers = embed_checked(chosen.carrier, cover.file.format, plans, payload, locks)
    changes = int(np.count_nonzero(numbers != chosen.carrier.numbers))
    return Stego(
        data, cover.file.format, chosen.name, room.rate(len(payload)), chosen.carrier.unit, changes, cover.notes
    )


def embed_checked(
    carrier: Carrier, format: str, plans: Iterable[Plan], payload: bytes, locks: Iterator[Lock]
) -> tuple[bytes, np.ndarray]:
    """The finished file and its numbers, from the first plan whose file gives the payload back."""
    for plan, lock in zip(plans, locks, strict=False):
        with suppress(ForbiddenChangeError, UnreachableError, NoMessageError):
            log.info("embedding")
            numbers = envelope.embed(carrier, plan, payload, lock)
            log.info("writing the image")
            data = carrier.write(numbers)
            log.info("reading the message back")
            written = next(other for other in _carriers(read(data, format)) if type(other) is type(carrier))
            if envelope.extract(written, keys.known(lock.salt, lock.key))[0] == payload:
                return data, numbers
    raise CapacityError(
        "too little of the image may be changed to hold this secret", "choose a larger photo with less transparency"
    )


def _carriers(file: ImageFile) -> Iterator[Carrier]:
    """Every carrier that a message in this file may lie in, the likeliest first."""
    if isinstance(file, Jpeg):
        yield Coefficients(file)
    else:
        yield (pixels := Pixels(file))
        yield BlockDct(pixels)
