"""hide and capacity"""

import logging
import os
from typing import Any

from stegra.container.capacity import Capacity
from stegra.container.payload import Secret, SecretSource, gather
from stegra.crypto import keys
from stegra.crypto.keys import Passphrase
from stegra.errors import InputError
from stegra.imaging.cover import open_cover
from stegra.imaging.source import ImageSource
from stegra.methods import detectability, registry
from stegra.schemes import adaptive
from stegra.schemes.stego import Stego

log = logging.getLogger(__name__)


def hide(
    cover: ImageSource,
    secret: SecretSource | Secret,
    passphrase: Passphrase,
    method: str | None = None,
    max_rate: float | None = None,
    robust: bool = False,
    *,
    weights: str | os.PathLike[str] | None = None,
    format: str | None = None,
    strip_metadata: bool = False,
) -> Stego:
    """Hide bytes, text (a str) or files and folders (a Path, or a list of paths) in a cover.

    `max_rate` is in bits for each non-zero AC coefficient of a JPEG or textured sample of a lossless image, and is 0.4
    by default. `robust` hides a short message that survives recompression and resizing. `weights` names your own
    policy for "ppo" or "learned". `format` asks for another format than the cover's, such as "jpeg" for a PNG.
    """
    _check_robust(robust, method, max_rate, weights)
    keys.check(passphrase)
    locks = iter(()) if robust else adaptive.new_locks(passphrase)
    payload = gather(secret).pack()
    log.info("reading the cover")
    opened = open_cover(cover, format, strip_metadata)
    if robust:
        from stegra.schemes.robust import hide_payload

        return hide_payload(opened, payload, passphrase)
    return adaptive.hide_payload(
        opened, payload, locks, f"{method or 'learned'}:{weights}" if weights else method, max_rate
    )


def capacity(
    cover: ImageSource,
    method: str | None = None,
    max_rate: float | None = None,
    robust: bool = False,
    *,
    format: str | None = None,
) -> int:
    """How many bytes fit even if they do not compress, as one file with its name or as plain bytes."""
    _check_robust(robust, method, max_rate)
    opened = open_cover(cover, format)
    if robust:
        from stegra.schemes.robust import content

        return content(opened)
    return Capacity.of(registry.choose(opened, method).carrier, max_rate).content


def survey(cover: ImageSource, method: str | None = None, max_rate: float | None = None) -> dict[str, Any]:
    """What the capacity command and the page say of a cover."""
    from stegra.schemes.robust import content

    opened = open_cover(cover)
    chosen = registry.choose(opened, method)
    room = Capacity.of(chosen.carrier, max_rate)
    rate = min(room.max_rate, room.rate(room.most))
    chosen = chosen.at(rate)
    return {
        "bytes": room.content,
        "robust_bytes": content(opened),
        "format": opened.file.format,
        "method": chosen.name,
        "notes": opened.notes,
        "detection": detectability.in_words(chosen.name, opened.file.format, rate),
    }


def _check_robust(robust: bool, *others: object) -> None:
    if robust and any(other is not None for other in others):
        raise InputError("a robust message has a method and a rate of its own", "leave out --method and --max-rate")
