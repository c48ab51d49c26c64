"""hide and capacity"""

import dataclasses
import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass

from stegra import limits
from stegra.api import replacing
from stegra.carriers.base import Carrier
from stegra.container import envelope
from stegra.container.capacity import Capacity
from stegra.container.gathering import Gathered, SecretSource, gather
from stegra.container.payload import content_of
from stegra.crypto import credentials
from stegra.crypto.credentials import GivenCredential
from stegra.errors import InputError
from stegra.forensics.vetting import safe_cover
from stegra.imaging.cover import Cover, CoverOptions, open_cover
from stegra.imaging.source import ImageSource, file_bytes
from stegra.methods import detectability, registry
from stegra.methods.base import Method
from stegra.methods.registry import MethodChoice
from stegra.schemes import adaptive
from stegra.schemes.stego import Stego

log = logging.getLogger(__name__)


def hide(
    cover: ImageSource,
    secret: SecretSource,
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
) -> Stego:
    """Hide bytes, text (a str) or files and folders (a Path, or a list of paths) in a cover.

    In place of a passphrase go a Key, or one or more of Recipient and Identity.
    `method` is a name or your own cost function. `max_rate` is in bits for each non-zero AC coefficient of a JPEG or
    textured pixel of a lossless image, and takes the place of the default limit. `robust` hides a short message that
    survives recompression and resizing, and in most photos a crop or a screenshot. `weights` names your own policy for
    "ppo" or "learned". `format` asks for another format than the cover's, such as "jpeg" for a PNG. `allow_detectable`
    uses the cover as it is, even if its history would give the message away, and fills it up to a rate of 0.4.
    `replace` allows a cover that already holds a message under this passphrase, or a robust one that is in the way.
    """
    _check_robust(robust, method, max_rate, weights)
    credential = credentials.for_hiding(passphrase)
    chosen = registry.parse(method, weights or None, allow_detectable)
    options = CoverOptions(format, strip_metadata, keep_location, allow_detectable)
    locks = None if robust else adaptive.new_locks(credential)
    gathered = gather(secret)
    payload = gathered.secret.pack()

    def hide_in(data: bytes) -> Stego:
        log.info("reading the cover")
        if locks is None:
            from stegra.schemes.robust import writing

            return writing.hide_payload(open_cover(data, options), payload, credential)
        return adaptive.hide_payload(safe_cover(data, options), payload, locks, chosen, max_rate)

    return with_contents(replacing.guarded(hide_in, file_bytes(cover), credential, replace, robust), gathered)


def with_contents(stego: Stego, gathered: Gathered) -> Stego:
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
    recipients: int = 0,
) -> int:
    """How many bytes fit even if they do not compress, as one file with its name or as plain bytes.

    `recipients` is the number of public keys that stand in place of a passphrase.
    """
    _check_robust(robust, method, max_rate)
    limits.check_recipients(recipients)
    chosen = registry.parse(method, allow_detectable=allow_detectable)
    options = CoverOptions(format, allow_detectable=allow_detectable)
    if robust:
        from stegra.schemes.robust import writing

        return writing.content(open_cover(file_bytes(cover), options), recipients)
    return Weighed.of(file_bytes(cover), chosen, options, max_rate).content(recipients)


@dataclass(frozen=True)
class Survey:
    """What the capacity command and the page say of a cover."""

    bytes: int
    detectable_bytes: int
    """With --allow-detectable."""
    robust_bytes: int
    format: str
    method: str
    notes: tuple[str, ...]
    detection: str
    robust_note: str
    """Why it takes no robust message, if one would show."""


@dataclass(frozen=True)
class Weighed:
    """A cover, vetted and with its capacity."""

    cover: Cover
    carrier: Carrier
    method: Method
    capacity: Capacity

    @classmethod
    def of(cls, data: bytes, method: Method, options: CoverOptions, max_rate: float | None) -> "Weighed":
        cover = safe_cover(data, options)
        carrier = method.carrier(cover.file)
        return cls(cover, carrier, method, adaptive.capacity_of(cover, carrier, method, max_rate))

    def content(self, recipients: int) -> int:
        envelope.check_recipients(self.carrier, recipients)
        return content_of(self.capacity.payload - envelope.recipient_bytes(recipients))

    def survey(self, data: bytes, options: CoverOptions, recipients: int) -> Survey:
        """`data` and `options` are those that it was weighed with."""
        from stegra.schemes.robust import blankness, writing

        as_it_is = self
        if not options.allow_detectable:
            unvetted = dataclasses.replace(options, allow_detectable=True)
            as_it_is = Weighed.of(data, self.method.roomiest(), unvetted, self.capacity.max_rate)
        file = self.cover.file
        when_full = detectability.relative_deflection(self.capacity.fill(max(self.capacity.payload, 0)))
        robust_bytes = writing.content(as_it_is.cover, recipients) if recipients <= 1 else 0
        return Survey(
            self.content(recipients),
            as_it_is.content(recipients),
            robust_bytes,
            file.format,
            self.method.at(self.carrier).name,
            self.cover.notes,
            adaptive.detection_in_words(self.cover, self.carrier, self.method, self.capacity, when_full),
            blankness.REFUSAL if not robust_bytes and blankness.is_too_blank(as_it_is.cover) else "",
        )


def survey(
    cover: ImageSource,
    method: MethodChoice = None,
    max_rate: float | None = None,
    format: str | None = None,
    allow_detectable: bool = False,
    recipients: int = 0,
) -> Survey:
    chosen = registry.parse(method, allow_detectable=allow_detectable)
    options = CoverOptions(format, allow_detectable=allow_detectable)
    data = file_bytes(cover)
    return Weighed.of(data, chosen, options, max_rate).survey(data, options, recipients)


def _links_note(left_out: tuple[str, ...]) -> Iterator[str]:
    if left_out:
        others = f" and {len(left_out) - 10:,} more" if len(left_out) > 10 else ""
        yield f"left out, as links that lead out of their folder or nowhere: {', '.join(left_out[:10])}{others}"


def _check_robust(robust: bool, *others: object) -> None:
    if robust and any(other is not None for other in others):
        raise InputError("a robust message has a method and a rate of its own", "leave out --method and --max-rate")
