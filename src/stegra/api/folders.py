"""hide, capacity and inspect over many images. Each gives a row for each image."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from stegra import limits
from stegra.api import batches, hiding, inspecting, spreading
from stegra.api.batches import Row
from stegra.api.spreading import Choices, Covers, Photo, Spreading
from stegra.api.weighing import Survey
from stegra.container.gathering import SecretSource, gather
from stegra.crypto import credentials
from stegra.crypto.credentials import GivenCredential
from stegra.errors import OutputError, StegoError
from stegra.imaging import names
from stegra.imaging.folders import images_in
from stegra.schemes.stego import AlbumStego, Stego
from stegra.support import output, processes
from stegra.support.output import Inputs
from stegra.support.staging import Staging


def hide(
    folder: Path,
    secret: SecretSource,
    passphrase: GivenCredential,
    out: Path,
    force: bool,
    cluster: str | None,
    choices: dict[str, Any],
    inputs: Inputs | None = None,
) -> list[Row]:
    """The whole secret in each image. `inputs` are the files besides the covers that must not be replaced."""
    covers = _covers(folder, out)
    protected = (inputs or Inputs()).including(*covers)
    name_of = _output_names(folder, covers)

    def save(cover: Path, stego: Stego) -> Row:
        path = out / name_of(cover, stego.format)
        output.make_folder(path.parent)
        output.check_free(path, force, protected)
        return {"output": stego.save(path, force), **stego.facts()}

    work = partial(hiding.hide, secret=gather(secret), passphrase=credentials.for_hiding(passphrase), **choices)
    return _rows(covers, work, save, cluster)


def spread(folder: Path, work: Spreading, out: Path, force: bool, cluster: str | None, inputs: Inputs) -> list[Row]:
    """A part of the secret in each image. The album appears in `out` whole or not at all."""
    sources = _covers(folder, out)
    name_of = _output_names(folder, sources)
    rows: list[Row] = [{"image": source} for source in sources]
    with Staging(out, force, inputs.including(*sources)) as staging, processes.pool(len(sources), cluster) as run:
        covers = work.weigh(run, sources)
        outputs = {place: name_of(sources[place], photo.format) for place, photo in covers.photos.items()}
        staging.check_free(outputs.values())
        facts: dict[int, Row] = {}

        def keep(stego: AlbumStego) -> None:
            staging.put(outputs[stego.cover], stego.data)
            facts[stego.cover] = stego.facts()

        work.hide(run, covers, keep)
        staging.publish([outputs[place] for place in covers.photos])
    for place in covers.photos:
        rows[place] |= {"output": out / outputs[place], **facts[place]}
    for place, reason in covers.left_out.items():
        rows[place] |= {"unused": str(reason), "hint": reason.hint}
    return rows


def survey(paths: Sequence[Path], cluster: str | None, choices: Choices, spare: int, recipients: int) -> list[Row]:
    """If a folder is among the paths, each usable image's row also says what all of them hold as one album."""
    images = _expanded(paths)
    photos: dict[Path, Photo | StegoError] = {}

    def finish(image: Path, result: tuple[Survey, Photo | StegoError]) -> Row:
        found, photos[image] = result
        return asdict(found)

    spreading.check_size(1, spare)
    rows = _rows(images, partial(_surveyed, choices, recipients), finish, cluster)
    if any(map(os.path.isdir, paths)) and len(images) <= limits.ALBUM_PHOTOS:
        covers = Covers(list(photos), dict(enumerate(photos.values())), choices, spare, recipients)
        album = {"album_bytes": covers.content()}
        return [row if "error" in row else row | album for row in rows]
    return rows


def inspect(images: Sequence[Path], cluster: str | None) -> list[Row]:
    return _rows(_expanded(images), inspecting.inspect, lambda path, found: found.facts(), cluster)


def _surveyed(choices: Choices, recipients: int, data: bytes) -> tuple[Survey, Photo | StegoError]:
    weighed = choices.weigh(data)
    photo = batches.attempt(lambda data: Photo.of(data, weighed, recipients), data)
    return weighed.survey(recipients), photo


def _expanded(paths: Sequence[Path]) -> list[Path]:
    return [image for path in paths for image in (images_in(path) if os.path.isdir(path) else [path])]


def _output_names(folder: Path, covers: list[Path]) -> Callable[[Path, str], Path]:
    """Each output has its cover's name, with another suffix added if its format is another."""
    taken = {str(cover.relative_to(folder)).casefold() for cover in covers}

    def name_of(cover: Path, format: str) -> Path:
        name = cover.relative_to(folder)
        return name if names.format_of(name) == format else _free_name(name, names.suffix_of(format), taken)

    return name_of


def _free_name(cover: Path, suffix: str, taken: set[str]) -> Path:
    """a.heic gives a.heic.jpg, unless another cover has that name."""
    for number in count(1):
        name = cover.with_name(cover.name + (f" ({number})" if number > 1 else "") + suffix)
        if str(name).casefold() not in taken:
            break
    taken.add(str(name).casefold())
    return name


def _covers(folder: Path, out: Path) -> list[Path]:
    if os.path.exists(out) and not os.path.isdir(out):
        raise OutputError(f"{out} is not a folder")
    return batches.apart_from(out, folder, images_in(folder))


def _rows(
    paths: list[Path], work: Callable[[bytes], Any], finish: Callable[[Path, Any], Row], cluster: str | None
) -> list[Row]:
    rows: list[Row] = [{"image": path} for path in paths]
    with processes.pool(len(paths), cluster) as run:
        for place, result in batches.each(run, work, paths):
            row = batches.attempt(partial(finish, paths[place]), result)
            rows[place] |= batches.failure(row) if isinstance(row, StegoError) else row
    return rows
