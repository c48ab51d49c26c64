"""hide. What needs NumPy is imported only once key stretching has begun."""

import dataclasses
import logging
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from stegra.container.locks import Locks
from stegra.crypto import credentials
from stegra.crypto.credentials import GivenCredential
from stegra.errors import InputError
from stegra.methods import registry
from stegra.methods.registry import MethodChoice
from stegra.support.threads import ONE_BLAS_THREAD
from stegra.support.words import first_few

if TYPE_CHECKING:
    from stegra.container.gathering import Gathered, SecretSource
    from stegra.imaging.source import ImageSource
    from stegra.schemes.stego import Stego

log = logging.getLogger(__name__)


def hide(
    cover: "ImageSource",
    secret: "SecretSource",
    passphrase: GivenCredential,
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
) -> "Stego":
    """Hide bytes, text (a str) or files and folders (a Path, or a list of paths) in a cover.

    In place of a passphrase go a Key, or one or more of Recipient and Identity.
    `method` is a name or your own cost function. `max_rate` is in bits for each non-zero AC coefficient of a JPEG or
    textured pixel of a lossless image, and takes the place of the default limit. `robust` hides a short message that
    survives recompression and resizing, and in most photos a crop or a screenshot. `weights` names your own policy for
    "ppo" or "learned". `format` asks for another format than the cover's, such as "jpeg" for a PNG. `allow_detectable`
    uses the cover as it is, even if its history would give the message away, and fills it up to a rate of 0.4.
    `replace` allows a cover that already holds a message under this passphrase, or a robust one that is in the way.
    """
    check_robust(robust, method, max_rate, weights)
    credential = credentials.for_hiding(passphrase)
    locks = None if robust else Locks(credential)
    from stegra.api import replacing
    from stegra.container.gathering import gather
    from stegra.forensics.vetting import safe_cover
    from stegra.imaging.cover import CoverOptions, open_cover
    from stegra.imaging.source import file_bytes
    from stegra.schemes import adaptive

    chosen = registry.parse(method, weights or None, allow_detectable)
    options = CoverOptions(format, strip_metadata, keep_location, allow_detectable)
    gathered = gather(secret)
    payload = gathered.secret.pack()

    def hide_in(data: bytes) -> "Stego":
        log.info("reading the cover")
        if locks is None:
            from stegra.schemes.robust import writing

            return writing.hide_payload(open_cover(data, options), payload, credential)
        return adaptive.hide_payload(safe_cover(data, options), payload, locks, chosen, max_rate)

    with ONE_BLAS_THREAD:
        return with_contents(replacing.guarded(hide_in, file_bytes(cover), credential, replace, robust), gathered)


def with_contents(stego: "Stego", gathered: "Gathered") -> "Stego":
    notes = (*stego.notes, *_links_note(gathered.left_out))
    return dataclasses.replace(stego, notes=notes, contents=gathered.secret.sizes(), left_out=gathered.left_out)


def _links_note(left_out: tuple[str, ...]) -> Iterator[str]:
    if left_out:
        yield f"left out, as links that lead out of their folder or nowhere: {first_few(left_out, 10)}"


def check_robust(robust: bool, *others: object) -> None:
    if robust and any(other is not None for other in others):
        raise InputError("a robust message has a method and a rate of its own", "leave out --method and --max-rate")
