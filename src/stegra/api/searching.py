"""Search a folder for messages, and join the albums among them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from PIL import Image

from stegra.api import batches, revealing
from stegra.api.batches import Row
from stegra.container.payload import Secret
from stegra.crypto import credentials
from stegra.crypto.credentials import Credential, GivenCredential
from stegra.errors import ImageError, IncompleteAlbumError, LimitError, NoMessageError, StegoError
from stegra.imaging import names
from stegra.imaging.folders import images_in
from stegra.imaging.formats import pillow
from stegra.schemes.album import ALBUM, parts
from stegra.schemes.album.parts import Album, Part
from stegra.support import output, processes

Name = TypeVar("Name")
Miss = NoMessageError | ImageError | LimitError
"""Nothing opens in an image, or it cannot be read. Any other error is of a message that did open."""

_CARRIERS = [format.upper() for format in names.SUFFIXES]


@dataclass
class Hit:
    """An image that holds a message, or the images that hold parts of one album."""

    images: list[Path]
    album: Album | None = None
    kind: str = ""
    contents: dict[str, int] = field(default_factory=dict)
    """The size of each file, by the name that it would be written under."""
    files: list[Path] = field(default_factory=list)
    """What was written, into `folder`."""
    folder: Path | None = None
    error: StegoError | None = None
    damaged: bool = False

    @property
    def lacks_parts(self) -> bool:
        return isinstance(self.error, IncompleteAlbumError)

    def facts(self) -> Row:
        row: Row = {"image": self.images[0], "found": True}
        if self.album:
            row |= {"album": self.album.id.hex(), "images": self.images, "photos": self.album.photos}
        if isinstance(self.error, IncompleteAlbumError):
            row |= {"parts": self.error.found, "needed": self.error.needed}
        if self.error:
            return row | batches.failure(self.error)
        if self.damaged:
            row["damaged"] = True
        return row | {"kind": self.kind, "contents": self.contents, "files": self.files}


@dataclass
class Findings:
    hits: list[Hit] = field(default_factory=list)
    misses: dict[Path, StegoError] = field(default_factory=dict)
    """The images in which nothing opens, and those that cannot be read."""
    only_secret: Secret | None = None
    """If there is just one, and it is for the caller to write."""

    @property
    def revealed(self) -> list[Hit]:
        return [hit for hit in self.hits if not hit.error]

    def rows(self) -> list[Row]:
        missed = [{"image": image, "found": False, **batches.failure(error)} for image, error in self.misses.items()]
        return sorted([*(hit.facts() for hit in self.hits), *missed], key=lambda row: row["image"])


def search(
    folder: Path, passphrase: GivenCredential, out: Path | None, cluster: str | None, weights: str | None
) -> Findings:
    """Each secret goes into a folder under `out` that has the name of its image, or of its album's first.

    Nothing is written without `out`, nor if all that is found is one album. If this is interrupted, all that it has
    written is removed.
    """
    credential = credentials.for_revealing(passphrase)
    images = images_under_any_name(folder)
    if out:
        images = batches.apart_from(out, folder, images)
    findings = Findings()
    held: list[tuple[Path, Part]] = []
    with output.Undo() as undo, processes.pool(len(images), cluster) as run:

        def take(hit: Hit, secret: Secret | StegoError, may_write: bool = True) -> None:
            findings.hits.append(hit)
            if isinstance(secret, StegoError):
                hit.error = secret
                return
            hit.kind = secret.kind.name.lower()
            hit.contents = secret.listing()
            hit.damaged = secret.damaged
            if out and may_write:
                hit.folder = out / hit.images[0].relative_to(folder)
                try:
                    hit.files = output.write_tree(hit.folder, secret.as_files, undo)
                except StegoError as error:
                    hit.error = error
            else:
                findings.only_secret = secret if len(findings.revealed) == 1 else None

        for place, result in batches.each(run, partial(held_by, credential, weights), images):
            if isinstance(result, Part):
                held.append((images[place], result))
            elif isinstance(result, Miss):
                findings.misses[images[place]] = result
            else:
                take(Hit([images[place]]), result)
        albums = [(Hit(sorted(paths), album), secret) for album, paths, secret in albums_among(held)]
        is_alone = not findings.hits and sum(isinstance(secret, Secret) for _, secret in albums) == 1
        for hit, secret in albums:
            take(hit, secret, may_write=not is_alone)
    findings.hits.sort(key=lambda hit: hit.images)
    return findings


def images_under_any_name(folder: Path) -> list[Path]:
    return images_in(folder, lambda path: names.format_of(path) or _is_image(path))


def _is_image(path: Path) -> bool:
    """By its header alone."""
    with suppress(StegoError), pillow.failing_as("not an image"), Image.open(path, formats=_CARRIERS):
        return True
    return False


def held_by(credential: Credential, weights: str | None, data: bytes) -> Secret | Part:
    """What one image holds."""
    scheme, message = revealing.find(data, credential)
    if scheme is ALBUM:
        return Part.unpack(message.payload)
    return revealing.as_secret(scheme, message, weights)


def albums_among(held: Sequence[tuple[Name, Part]]) -> Iterator[tuple[Album, list[Name], Secret | StegoError]]:
    """Given each image's name and part: each album, the names of its images, and what they give when joined."""
    for album, found in parts.by_album(part for _, part in held).items():
        yield album, [name for name, part in held if part.album == album], batches.attempt(parts.joined, found)
