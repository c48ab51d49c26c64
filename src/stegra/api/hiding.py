"""hide and capacity"""

import dataclasses
import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass

from stegra.api import replacing
from stegra.container.gathering import SecretSource, gather
from stegra.crypto import keys
from stegra.crypto.keys import Passphrase
from stegra.errors import InputError
from stegra.forensics.vetting import safe_cover
from stegra.imaging.cover import CoverOptions, open_cover
from stegra.imaging.source import ImageSource, file_bytes
from stegra.methods import registry
from stegra.methods.registry import MethodChoice
from stegra.schemes import adaptive
from stegra.schemes.stego import Stego

log = logging.getLogger(__name__)


def hide(
    cover: ImageSource,
    secret: SecretSource,
    passphrase: Passphrase,
    method: MethodChoice = None,
    max_rate: float | None = None,
    robust: bool = False,
    *,
    weights: str | os.PathLike[str] | None = None,
    format: str | None = None,
    strip_metadata: bool = False,
    keep_location: bool = False,
    allow_detectable: bool = False,
    replace: bool = False,
) -> Stego:
    """Hide bytes, text (a str) or files and folders (a Path, or a list of paths) in a cover.

    `method` is a name or your own cost function. `max_rate` is in bits for each non-zero AC coefficient of a JPEG or
    textured pixel of a lossless image, and is 0.4 by default. `robust` hides a short message that survives
    recompression and resizing. `weights` names your own policy for "ppo" or "learned". `format` asks for another
    format than the cover's, such as "jpeg" for a PNG. `allow_detectable` uses the cover as it is, even if its history
    would give the message away. `replace` allows a cover that already holds a message under this passphrase.
    """
    _check_robust(robust, method, max_rate, weights)
    keys.check(passphrase)
    chosen = registry.parse(method, weights or None, allow_detectable)
    options = CoverOptions(format, strip_metadata, keep_location, allow_detectable)
    locks = iter(()) if robust else adaptive.new_locks(passphrase)
    gathered = gather(secret)
    payload = gathered.secret.pack()

    def hide_in(data: bytes) -> Stego:
        log.info("reading the cover")
        if robust:
            from stegra.schemes.robust import writing

            return writing.hide_payload(open_cover(data, options), payload, passphrase)
        return adaptive.hide_payload(safe_cover(data, options), payload, locks, chosen, max_rate)

    stego = replacing.guarded(hide_in, file_bytes(cover), passphrase, replace)
    notes = (*stego.notes, *_links_note(gathered.left_out))
    return dataclasses.replace(stego, notes=notes, contents=gathered.secret.sizes(), left_out=gathered.left_out)


def capacity(
    cover: ImageSource,
    method: MethodChoice = None,
    max_rate: float | None = None,
    robust: bool = False,
    *,
    format: str | None = None,
    allow_detectable: bool = False,
) -> int:
    """How many bytes fit even if they do not compress, as one file with its name or as plain bytes."""
    _check_robust(robust, method, max_rate)
    chosen = registry.parse(method, allow_detectable=allow_detectable)
    options = CoverOptions(format, allow_detectable=allow_detectable)
    if robust:
        from stegra.schemes.robust import writing

        return writing.content(open_cover(file_bytes(cover), options).file.size)
    opened = safe_cover(file_bytes(cover), options)
    return adaptive.capacity_of(opened, chosen.carrier(opened.file), chosen, max_rate).content


@dataclass(frozen=True)
class Survey:
    """What the capacity command and the page say of a cover."""

    bytes: int
    robust_bytes: int
    format: str
    method: str
    notes: tuple[str, ...]
    detection: str


def survey(
    cover: ImageSource,
    method: MethodChoice = None,
    max_rate: float | None = None,
    format: str | None = None,
    allow_detectable: bool = False,
) -> Survey:
    from stegra.schemes.robust import writing

    chosen = registry.parse(method, allow_detectable=allow_detectable)
    opened = safe_cover(file_bytes(cover), CoverOptions(format, allow_detectable=allow_detectable))
    carrier = chosen.carrier(opened.file)
    limit = adaptive.capacity_of(opened, carrier, chosen, max_rate)
    rate = min(limit.max_rate, limit.rate(limit.most))
    chosen = chosen.at(carrier, rate)
    detection = adaptive.detection_in_words(opened, carrier, chosen, rate)
    return Survey(
        limit.content, writing.content(opened.file.size), opened.file.format, chosen.name, opened.notes, detection
    )


def _links_note(left_out: tuple[str, ...]) -> Iterator[str]:
    if left_out:
        others = f" and {len(left_out) - 10:,} more" if len(left_out) > 10 else ""
        yield f"left out, as links that lead out of their folder or nowhere: {', '.join(left_out[:10])}{others}"


def _check_robust(robust: bool, *others: object) -> None:
    if robust and any(other is not None for other in others):
        raise InputError("a robust message has a method and a rate of its own", "leave out --method and --max-rate")
