"""Spread a secret over covers in two passes: weigh them all, then give each its part."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from stegra import limits
from stegra.api import batches, hiding, replacing
from stegra.api.weighing import Weighed
from stegra.container import envelope
from stegra.container.capacity import Capacity, check_rate
from stegra.container.gathering import SecretSource, gather
from stegra.container.locks import Locks
from stegra.container.payload import content_of
from stegra.crypto import credentials
from stegra.crypto.credentials import Credential, GivenCredential
from stegra.errors import CapacityError, InputError, StegoError
from stegra.forensics.vetting import safe_cover
from stegra.imaging.cover import CoverOptions
from stegra.imaging.source import ImageSource
from stegra.methods import registry
from stegra.methods.base import Method
from stegra.methods.registry import MethodChoice
from stegra.schemes import adaptive
from stegra.schemes.album import parts
from stegra.schemes.album.allocation import Allocation, Allocator, PhotoCapacity, holds_a_part
from stegra.schemes.stego import AlbumStego, Stego
from stegra.support.processes import Run
from stegra.support.words import first_few

_MOST_NAMED = 3


@dataclass(frozen=True)
class Choices:
    """The options of `hide` that an album takes."""

    method: MethodChoice = None
    max_rate: float | None = None
    weights: str | os.PathLike[str] | None = None
    format: str | None = None
    strip_metadata: bool = False
    keep_location: bool = False
    allow_detectable: bool = False
    replace: bool = False

    def __post_init__(self) -> None:
        """A bad option is refused once, and not as a fault of every photo."""
        self.chosen_method()
        self.cover_options()
        check_rate(self.max_rate)

    @property
    def is_pooled(self) -> bool:
        return self.max_rate is None and not self.allow_detectable

    def chosen_method(self) -> Method:
        return registry.parse(self.method, self.weights or None, self.allow_detectable)

    def cover_options(self) -> CoverOptions:
        return CoverOptions(self.format, self.strip_metadata, self.keep_location, self.allow_detectable)

    def weigh(self, data: bytes) -> Weighed:
        return Weighed.of(data, self.chosen_method(), self.cover_options(), self.max_rate)


@dataclass(frozen=True)
class Photo:
    """What the first pass keeps of a cover."""

    capacity: Capacity
    format: str
    digest: bytes

    @classmethod
    def of(cls, data: bytes, weighed: Weighed, recipients: int) -> "Photo":
        envelope.check_recipients(weighed.carrier, recipients)
        if not holds_a_part(weighed.capacity, recipients):
            raise CapacityError("the image is too small or too flat to hold a part")
        return cls(weighed.capacity, weighed.cover.file.format, hashlib.sha256(data).digest())


class Covers:
    """The covers of one album, weighed. Each is known by its place among the sources."""

    def __init__(
        self,
        sources: Sequence[ImageSource],
        weighed: Mapping[int, Photo | StegoError],
        choices: Choices,
        spare: int,
        recipients: int,
    ) -> None:
        self.sources = sources
        self.photos: dict[int, Photo] = {}
        self.left_out: dict[int, StegoError] = {}
        self._allocator = partial(Allocator, spare=spare, recipients=recipients, is_pooled=choices.is_pooled)
        originals: dict[bytes, int] = {}
        for place, photo in sorted(weighed.items()):
            if isinstance(photo, StegoError):
                self.left_out[place] = photo
            elif originals.setdefault(photo.digest, place) != place and not choices.allow_detectable:
                original = self.name(originals[photo.digest])
                self.left_out[place] = InputError(
                    f"it is a copy of {original}, and the two would differ by the changes"
                )
            else:
                self.photos[place] = photo

    def name(self, place: int) -> str:
        source = self.sources[place]
        return os.fspath(source) if isinstance(source, str | os.PathLike) else f"cover {place}"

    def leave_out(self, place: int, reason: StegoError) -> None:
        del self.photos[place]
        self.left_out[place] = reason

    def allocator(self) -> Allocator:
        return self._allocator([PhotoCapacity.of(photo.capacity) for photo in self.photos.values()])

    def content(self) -> int:
        """The bytes of one incompressible file that fit."""
        return content_of(self.allocator().capacity()) if self.photos else 0

    def reasons(self) -> str:
        """Why photos were left out, for a message."""
        named = [f"{self.name(place)} ({reason})" for place, reason in sorted(self.left_out.items())]
        return f"left out: {first_few(named, _MOST_NAMED)}"


def check_size(photos: int, spare: int) -> None:
    if not isinstance(spare, int) or spare < 0:
        raise InputError(f"the number of spares must be a whole number from 0 up, not {spare!r}")
    limits.check(spare, limits.SPARES, "the album has {} spares")
    limits.check(photos, limits.ALBUM_PHOTOS, "the album has {} photos", "move some of them out of the folder")
    if not photos:
        raise InputError("there are no covers")


def weigh(
    run: Run, sources: Sequence[ImageSource], choices: Choices, spare: int, recipients: int, guard: Credential | None
) -> Covers:
    """A cover that already holds a message under `guard` is left out."""
    check_size(len(sources), spare)
    limits.check_recipients(recipients)
    weighed = dict(batches.each(run, partial(_weighed, choices, recipients, guard), sources))
    return Covers(sources, weighed, choices, spare, recipients)


class Spreading:
    def __init__(self, secret: SecretSource, passphrase: GivenCredential, spare: int, choices: Choices) -> None:
        self._credential = credentials.for_hiding(passphrase)
        self._gathered = gather(secret)
        self._payload = self._gathered.secret.pack()
        self._spare = spare
        self._choices = choices

    def weigh(self, run: Run, sources: Sequence[ImageSource]) -> Covers:
        guard = None if self._choices.replace else self._credential
        return weigh(run, sources, self._choices, self._spare, credentials.recipient_count(self._credential), guard)

    def hide(self, run: Run, covers: Covers, keep: Callable[[AlbumStego], object]) -> None:
        """Afterwards, `covers.photos` are those that were used, and `keep` has had the stego image of each.

        If a photo cannot take its part after all, the album is made again without it, and `keep` gets new images.
        """
        while failed := self._attempt(run, covers, keep):
            for place, reason in failed.items():
                covers.leave_out(place, reason)

    def _attempt(self, run: Run, covers: Covers, keep: Callable[[AlbumStego], object]) -> dict[int, StegoError]:
        places = list(covers.photos)
        allocation = self._allocation(covers)
        used = [places[index] for index in allocation.counts]
        for place in set(places) - set(used):
            covers.leave_out(place, CapacityError("it holds too little to be of use in this album"))
        cut = parts.split(self._payload, allocation.symbol_bytes, list(allocation.counts.values()), self._spare)
        hide_part = partial(_hidden, self._choices, self._credential, allocation.deflection)
        works = {place: partial(hide_part, covers.photos[place], part) for place, part in zip(used, cut, strict=True)}
        failed: dict[int, StegoError] = {}
        for place, stego in batches.each_its_own(run, works, covers.sources):
            if isinstance(stego, CapacityError):
                failed[place] = stego
            elif isinstance(stego, StegoError):
                raise type(stego)(f"{covers.name(place)}: {stego}", stego.hint)
            else:
                keep(AlbumStego(**vars(hiding.with_contents(stego, self._gathered)), cover=place))
        return failed

    def _allocation(self, covers: Covers) -> Allocation:
        if not covers.photos:
            hint = next(iter(covers.left_out.values())).hint
            raise CapacityError(f"none of the photos can be used; {covers.reasons()}", hint)
        try:
            return covers.allocator().allocate(len(self._payload))
        except CapacityError as error:
            if not covers.left_out:
                raise
            raise CapacityError(f"{error}; {covers.reasons()}", error.hint) from None


def _weighed(choices: Choices, recipients: int, guard: Credential | None, data: bytes) -> Photo:
    photo = Photo.of(data, choices.weigh(data), recipients)
    if guard is not None:
        replacing.check_unused(data, guard)
    return photo


def _hidden(
    choices: Choices, credential: Credential, pooled: float, photo: Photo, part: parts.Part, data: bytes
) -> Stego:
    if hashlib.sha256(data).digest() != photo.digest:
        raise InputError("the file changed while the album was being made", "run the command again")
    locks = Locks(credential)
    method = choices.chosen_method()

    def hide_in(file: bytes) -> Stego:
        cover = safe_cover(file, choices.cover_options())
        carrier = method.carrier(cover.file)
        return adaptive.hide_within(photo.capacity, cover, carrier, part.pack(), locks, method, pooled)

    return replacing.guarded(hide_in, data, credential, may_replace=True) if choices.replace else hide_in(data)
