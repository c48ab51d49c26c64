"""Hide as the command does, in one cover or in an album."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field

from stegra.api import hiding, pictures
from stegra.api.spreading import Choices, Spreading
from stegra.container.gathering import Gathered
from stegra.crypto.credentials import Credential
from stegra.errors import CapacityError, OccupiedError, OutputError, StegoError
from stegra.forensics.vetting import DetectableError
from stegra.imaging import names
from stegra.schemes.stego import Stego
from stegra.support import processes
from stegra.web import downloads, reports, wording
from stegra.web.locks import Lock
from stegra.web.uploads import Contents, File


@dataclass(frozen=True)
class Outcome:
    """Each cover is known by its place in the order."""

    stegos: dict[int, Stego]
    left_out: dict[int, StegoError] = field(default_factory=dict)


class Order(Lock, Contents):
    covers: list[File] = Field(min_length=1)
    is_picture: bool = False
    """Whether the only file is a picture that may be recompressed. An album takes it as any other file."""
    robust: bool = False
    spare: int = 0
    strip_metadata: bool = False
    keep_location: bool = False
    allow_detectable: bool = False
    replace: bool = False

    def carried_out(self) -> dict[str, Any]:
        credential = self.credential()
        secret = self.gathered()
        if len(self.covers) > 1:
            return self._answer(self._in_an_album(secret, credential))
        return self._answer(Outcome({0: self._in_one(secret, credential)}))

    def _choices(self) -> dict[str, Any]:
        return self.model_dump(include={"strip_metadata", "keep_location", "allow_detectable", "replace"})

    def _in_one(self, secret: Gathered, credential: Credential) -> Stego:
        cover = self.covers[0].data
        if self.is_picture and len(self.files) == 1:
            with wording.advising("choose a larger or more detailed photo", CapacityError):
                return pictures.hide_image(cover, self.files[0].named(), credential, **self._choices())
        if self.robust:
            with wording.advising("shorten the secret, choose another photo, or untick “Robust”", CapacityError):
                return hiding.hide(cover, secret, credential, robust=True, **self._choices())
        try:
            return hiding.hide(cover, secret, credential, **self._choices())
        except DetectableError as refusal:
            try:  # the page names its own download, so it takes the advice that the command would give
                return hiding.hide(cover, secret, credential, format="jpeg", **self._choices())
            except OutputError:
                raise refusal from None

    def _in_an_album(self, secret: Gathered, credential: Credential) -> Outcome:
        work = Spreading(secret, credential, self.spare, Choices(**self._choices()))
        covers = work.weigh(processes.here, [cover.named() for cover in self.covers])
        stegos: dict[int, Stego] = {}
        try:
            work.hide(processes.here, covers, lambda stego: stegos.update({stego.cover: stego}))
        except CapacityError as error:
            if any(isinstance(reason, OccupiedError) for reason in covers.left_out.values()):
                raise OccupiedError(str(error)) from None
            raise
        return Outcome({place: stegos[place] for place in covers.photos}, covers.left_out)

    def _answer(self, outcome: Outcome) -> dict[str, Any]:
        """The names are new, so that no download is taken for its original, and they hint at no secret."""
        number = 1000 + secrets.randbelow(9000)
        is_album = len(outcome.stegos) > 1
        files, photos = {}, []
        for count, (place, stego) in enumerate(outcome.stegos.items(), 1):
            stem = f"photo-{number}-{count}" if is_album else f"photo-{number}"
            name = stem + names.suffix_of(stego.format)
            files[name] = stego.data
            photos.append({"cover": place, "name": name, **reports.of_photo(stego)})
        first = next(iter(outcome.stegos.values()))
        answer = {
            "photos": photos,
            "left_out": [
                {"cover": place, "reason": wording.sentence(str(reason))}
                for place, reason in sorted(outcome.left_out.items())
            ],
            "first": downloads.offered(photos[0]["name"], first.data),
            "archive": downloads.offered(f"photos-{number}.zip", downloads.zipped(files)) if is_album else None,
        }
        return answer | reports.of_secret(first, self.spare)
