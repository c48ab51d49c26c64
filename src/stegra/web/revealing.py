"""Reveal all that some images hold, as the command does for a folder."""

from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field

from stegra.api import batches, searching
from stegra.container.payload import Secret
from stegra.errors import InputError, NoMessageError, StegoError
from stegra.schemes.album.parts import Part
from stegra.support import processes
from stegra.web import downloads, previews, wording
from stegra.web.locks import Opener
from stegra.web.uploads import File

_MOST_LISTED = 100  # files with a download of their own

Hit = tuple[list[str], Secret | StegoError]
"""The names of an image or of an album's photos, and what they hold."""


class Search(Opener):
    images: list[File] = Field(min_length=1)
    """A ZIP archive stands for its files."""

    def carried_out(self) -> dict[str, Any]:
        held_by = partial(searching.held_by, self.credential(), None)
        images = [image for file in self.images for image in downloads.unzipped(file)]
        if not images:
            raise InputError("the archive holds no files")
        hits: list[Hit] = []
        held: list[tuple[str, Part]] = []
        misses: list[tuple[str, StegoError]] = []
        for place, result in batches.each(processes.here, held_by, [data for _, data in images]):
            name = images[place][0]
            if isinstance(result, Part):
                held.append((name, result))
            elif isinstance(result, searching.Miss):
                misses.append((name, result))
            else:
                hits.append(([name], result))
        hits += [(names, found) for _, names, found in searching.albums_among(held)]
        if not any(isinstance(found, Secret) for _, found in hits):
            raise _likeliest_cause(hits, [error for _, error in misses])
        return {
            "secrets": [{"images": names, **_shown(found)} for names, found in hits if isinstance(found, Secret)],
            "failures": [
                {"images": names, **wording.failure(found)} for names, found in hits if isinstance(found, StegoError)
            ],
            "misses": [{"image": name, "reason": _reason(error)} for name, error in misses],
        }


def _likeliest_cause(hits: list[Hit], misses: list[StegoError]) -> StegoError:
    """A message that opened says most, and a file that is no image least."""
    opened = [found for _, found in hits if isinstance(found, StegoError)]
    readable = [error for error in misses if isinstance(error, NoMessageError)]
    return (opened or readable or misses)[0]


def _reason(miss: StegoError) -> str:
    return "Nothing in it opens." if isinstance(miss, NoMessageError) else wording.sentence(str(miss))


def _shown(secret: Secret) -> dict[str, Any]:
    """`download` is the whole secret: its one file, or else an archive, of which `files` lists the first."""
    files = {name: data for name, data in secret.as_files.items() if not name.endswith("/")}
    shown: dict[str, Any] = {"damaged": secret.damaged, "count": len(files), "files": []}
    if secret.is_single:
        shown["download"] = downloads.offered(*next(iter(files.items())))
    else:
        shown["download"] = downloads.offered("secret.zip", downloads.zipped(secret.as_files))
        listed = list(files.items())[:_MOST_LISTED]
        shown["files"] = [{"path": path, **downloads.offered(PurePosixPath(path).name, data)} for path, data in listed]
    if not secret.files:
        with suppress(InputError):
            shown["text"] = secret.text
    if len(files) == 1 and "text" not in shown:
        with suppress(StegoError):
            shown["preview"] = previews.of_file(next(iter(files.values())), previews.LARGE)
    return shown
