"""Hide, reveal and capacity."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain, count
from random import Random

import numpy as np

from stegra import envelope, keys, methods
from stegra.carriers.base import Carrier, UnreachableError
from stegra.carriers.block_dct import BlockDct
from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.coding.syndrome import ForbiddenChangeError
from stegra.envelope import Lock, Plan
from stegra.errors import CapacityError, NoMessageError
from stegra.formats.cover import Cover, ImageFile, kind_of, open_cover, read
from stegra.formats.jpeg import Jpeg
from stegra.formats.source import ImageSource, file_bytes
from stegra.keys import Passphrase
from stegra.room import Room
from stegra.secret import Secret, SecretSource, gather
from stegra.stego import Stego

log = logging.getLogger(__name__)


def hide(
    cover: ImageSource,
    secret: SecretSource,
    passphrase: Passphrase,
    method: str | None = None,
    max_rate: float | None = None,
    *,
    format: str | None = None,
    strip_metadata: bool = False,
) -> Stego:
    """Hide bytes, text (a str) or files and folders (a Path, or a list of paths) in a cover.

    `max_rate` is in bits for each non-zero AC coefficient of a JPEG or textured sample of a lossless image, and is 0.4
    by default. `format` asks for another format than the cover's, such as "jpeg" for a PNG.
    """
    locks = new_locks(passphrase)
    payload = gather(secret).pack()
    log.info("reading the cover")
    return hide_payload(open_cover(cover, format, strip_metadata), payload, locks, method, max_rate)


def reveal(stego: ImageSource, passphrase: Passphrase) -> Secret:
    """The secret in a stego image, whichever method hid it."""
    keys.check(passphrase)
    log.info("reading the image")
    data = file_bytes(stego)
    kind = kind_of(data)
    if kind.rewritable:
        for carrier in _carriers(read(data, kind.format)):
            with suppress(NoMessageError):
                payload, _ = envelope.extract(carrier, partial(keys.image_key, passphrase))
                return Secret.unpack(payload)
    raise NoMessageError


def capacity(
    cover: ImageSource, method: str | None = None, max_rate: float | None = None, *, format: str | None = None
) -> int:
    """How many bytes fit even if they do not compress, as one file with its name or as plain bytes."""
    return Room.of(methods.choose(open_cover(cover, format), method).carrier, max_rate).content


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
    chosen = methods.choose(cover, method)
    log.info("weighing the cover")
    room = Room.of(chosen.carrier, max_rate)
    room.check(len(payload))
    plans = chosen.plans(8 * (len(payload) + envelope.OVERHEAD))
    data, numbers = embed_checked(chosen.carrier, cover.file.format, plans, payload, locks)
    changes = int(np.count_nonzero(numbers != chosen.carrier.numbers))
    return Stego(data, cover.file.format, chosen.name, room.rate(len(payload)), chosen.carrier.unit, changes, cover.notes)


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
            if envelope.extract(written, _only(lock))[0] == payload:
                return data, numbers
    raise CapacityError(
        "too little of the image may be changed to hold this secret", "choose a larger photo with less transparency"
    )


def _only(lock: Lock) -> Callable[[bytes], bytes]:
    """Stands for key stretching when reading back: the lock's own salt gives its key, and any other a wrong one."""
    return lambda salt: lock.key if salt == lock.salt else bytes(32)


def _carriers(file: ImageFile) -> Iterator[Carrier]:
    """Every carrier that a message in this file may lie in, the likeliest first."""
    if isinstance(file, Jpeg):
        yield Coefficients(file)
    else:
        yield (pixels := Pixels(file))
        yield BlockDct(pixels)
