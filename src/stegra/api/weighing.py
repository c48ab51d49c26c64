"""capacity"""

import dataclasses
from dataclasses import dataclass

from stegra import limits
from stegra.api.hiding import check_robust
from stegra.carriers.base import Carrier
from stegra.container import envelope
from stegra.container.capacity import Capacity
from stegra.container.payload import content_of
from stegra.forensics import vetting
from stegra.imaging.cover import Cover, CoverOptions, open_cover
from stegra.imaging.source import ImageSource, file_bytes
from stegra.methods import detectability, registry
from stegra.methods.base import Method
from stegra.methods.registry import MethodChoice
from stegra.schemes import adaptive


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
    check_robust(robust, method, max_rate)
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

    opened: Cover
    """Before it was vetted."""
    cover: Cover
    carrier: Carrier
    method: Method
    capacity: Capacity

    @classmethod
    def of(cls, data: bytes, method: Method, options: CoverOptions, max_rate: float | None) -> "Weighed":
        opened = open_cover(data, options)
        return cls._of_cover(opened, vetting.vetted(opened, options), method, max_rate)

    @classmethod
    def _of_cover(cls, opened: Cover, cover: Cover, method: Method, max_rate: float | None) -> "Weighed":
        carrier = method.carrier(cover.file)
        return cls(opened, cover, carrier, method, adaptive.capacity_of(cover, carrier, method, max_rate))

    def as_it_is(self) -> "Weighed":
        """With --allow-detectable."""
        if self.cover.is_unvetted:
            return self
        unvetted = dataclasses.replace(self.opened, is_unvetted=True)
        return self._of_cover(unvetted, unvetted, self.method.roomiest(), self.capacity.max_rate)

    def content(self, recipients: int) -> int:
        envelope.check_recipients(self.carrier, recipients)
        return content_of(self.capacity.payload - envelope.recipient_bytes(recipients))

    def survey(self, recipients: int) -> Survey:
        from stegra.schemes.robust import blankness, writing

        as_it_is = self.as_it_is()
        when_full = detectability.relative_deflection(self.capacity.fill(max(self.capacity.payload, 0)))
        is_blank = blankness.is_too_blank(as_it_is.cover)
        robust_bytes = 0 if is_blank or recipients > 1 else writing.content_at(as_it_is.cover.file.size, recipients)
        return Survey(
            self.content(recipients),
            as_it_is.content(recipients),
            robust_bytes,
            self.cover.file.format,
            self.method.at(self.carrier).name,
            self.cover.notes,
            adaptive.detection_in_words(self.cover, self.carrier, self.method, self.capacity, when_full),
            blankness.REFUSAL if is_blank else "",
        )
