"""hide_album, reveal_album and album_capacity. They take one photo at a time, on every core."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from stegra.api import batches, searching, spreading
from stegra.api.spreading import Choices, Spreading
from stegra.container.gathering import SecretSource
from stegra.container.payload import Secret
from stegra.crypto import credentials
from stegra.crypto.credentials import Credential, GivenCredential
from stegra.errors import IncompleteAlbumError, InputError, StegoError
from stegra.imaging.folders import images_in
from stegra.imaging.source import ImageSource
from stegra.schemes.album import ALBUM, parts
from stegra.schemes.album.parts import Part
from stegra.schemes.base import Search
from stegra.schemes.stego import AlbumStego, Stego
from stegra.support import processes
from stegra.support.output import AnyPath
from stegra.support.threads import ONE_BLAS_THREAD


def hide_album(
    covers: AnyPath | Iterable[ImageSource],
    secret: SecretSource,
    passphrase: GivenCredential,
    spare: int = 0,
    **options: Any,
) -> list[AlbumStego]:
    """Spread one secret over the photos of a folder or a list, so that any `spare` of them may be lost.

    It gives a stego image for each photo that was used, in order. Their notes name the photos that were left out. The
    options are those of `hide`, but for `robust`.
    """
    work = Spreading(secret, passphrase, spare, Choices(**options))
    stegos: dict[int, AlbumStego] = {}
    with ONE_BLAS_THREAD:
        weighed = work.weigh(processes.here, _listed(covers, images_in))
        work.hide(processes.here, weighed, lambda stego: stegos.update({stego.cover: stego}))
    notes = [f"{weighed.name(place)} was left out: {reason}" for place, reason in sorted(weighed.left_out.items())]
    return [replace(stegos[place], notes=(*stegos[place].notes, *notes)) for place in weighed.photos]


def album_capacity(
    covers: AnyPath | Iterable[ImageSource], spare: int = 0, *, recipients: int = 0, **options: Any
) -> int:
    """How many bytes `hide_album` fits with these options, even if they do not compress."""
    sources = _listed(covers, images_in)
    return spreading.weigh(processes.here, sources, Choices(**options), spare, recipients, guard=None).content()


def reveal_album(stegos: AnyPath | Iterable[ImageSource | Stego], passphrase: GivenCredential) -> Secret:
    """Join the one album that is complete in a folder or a list. Other images and duplicates are ignored."""
    credential = credentials.for_revealing(passphrase)
    images = [one.data if isinstance(one, Stego) else one for one in _listed(stegos, searching.images_under_any_name)]
    results = [result for _, result in batches.each(processes.here, partial(_part_in, credential), images)]
    albums = parts.by_album(result for result in results if isinstance(result, Part))
    outcomes = [batches.attempt(parts.joined, found) for found in albums.values()]
    secrets = {outcome for outcome in outcomes if isinstance(outcome, Secret)}
    if len(secrets) > 1:
        raise InputError(f"the images hold {len(secrets)} albums", "pass one album's photos, or use stegra reveal")
    if secrets:
        return secrets.pop()
    raise _likeliest_cause([*outcomes, *results], credential)


def _listed(images: Any, list_folder: Callable[[Path], list[Path]]) -> list[Any]:
    if isinstance(images, str | os.PathLike):
        return list_folder(Path(images))
    if isinstance(images, bytes | bytearray | memoryview):
        raise TypeError("an album is a folder or a list of images, not one file's bytes")
    return list(images)


def _part_in(credential: Credential, data: bytes) -> Part | None:
    message = ALBUM.find(Search.of(data, credential))
    return Part.unpack(message.payload) if message else None


def _likeliest_cause(outcomes: list[object], credential: Credential) -> StegoError:
    """The album that lacks the least. If no image could even be read, why the first could not."""
    errors = [outcome for outcome in outcomes if isinstance(outcome, StegoError)]
    incomplete = [error for error in errors if isinstance(error, IncompleteAlbumError)]
    if incomplete:
        return min(incomplete, key=lambda error: error.needed)
    if errors and None not in outcomes:
        return errors[0]
    return credentials.no_message(credential)
