"""hide, reveal and capacity over many images. Each gives a row for each image, and a bad one does not stop the rest."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from stegra.api import hiding, inspecting, revealing
from stegra.container.gathering import SecretSource, gather
from stegra.container.payload import Secret
from stegra.crypto.keys import Passphrase
from stegra.errors import OutputError, StegoError
from stegra.imaging import names
from stegra.imaging.folders import images_in
from stegra.imaging.source import file_bytes
from stegra.schemes.stego import Stego
from stegra.support import output, processes
from stegra.support.output import Inputs

Row = dict[str, Any]


def hide(
    folder: Path,
    secret: SecretSource,
    passphrase: Passphrase,
    out: Path,
    force: bool,
    cluster: str | None,
    choices: dict[str, Any],
    inputs: Inputs | None = None,
) -> list[Row]:
    """Each output has its cover's name, with another suffix added if its format is another.

    `inputs` are the files besides the covers that must not be replaced.
    """
    covers = _images(folder, out)
    protected = (inputs or Inputs()).including(*covers)
    taken = {str(cover.relative_to(folder)).casefold() for cover in covers}

    def save(cover: Path, stego: Stego) -> Row:
        name = cover.relative_to(folder)
        if names.format_of(name) != stego.format:
            name = _free_name(name, names.suffix_of(stego.format), taken)
        output.make_folder((out / name).parent)
        output.check_free(out / name, force, protected)
        return {"output": stego.save(out / name, force), **stego.facts()}

    return _each(covers, partial(hiding.hide, secret=gather(secret), passphrase=passphrase, **choices), save, cluster)


def reveal(folder: Path, passphrase: Passphrase, out: Path, cluster: str | None, weights: str | None) -> list[Row]:
    """If this is interrupted, all that it has revealed so far is removed."""
    work = partial(revealing.reveal, passphrase=passphrase, weights=weights)
    with output.Undo() as undo:

        def save(path: Path, secret: Secret) -> Row:
            return {"files": output.write_tree(out / path.relative_to(folder), secret.as_files, undo)}

        return _each(_images(folder, out), work, save, cluster)


def survey(covers: Sequence[Path], cluster: str | None, choices: dict[str, Any]) -> list[Row]:
    return _each(_expanded(covers), partial(hiding.survey, **choices), lambda path, found: asdict(found), cluster)


def inspect(images: Sequence[Path], cluster: str | None) -> list[Row]:
    return _each(_expanded(images), inspecting.inspect, lambda path, found: found.facts(), cluster)


def _expanded(paths: Sequence[Path]) -> list[Path]:
    return [image for path in paths for image in (images_in(path) if os.path.isdir(path) else [path])]


def _free_name(cover: Path, suffix: str, taken: set[str]) -> Path:
    """a.heic gives a.heic.jpg, unless another cover has that name."""
    for number in count(1):
        name = cover.with_name(cover.name + (f" ({number})" if number > 1 else "") + suffix)
        if str(name).casefold() not in taken:
            break
    taken.add(str(name).casefold())
    return name


def _images(folder: Path, out: Path) -> list[Path]:
    real_folder, real_out = Path(os.path.realpath(folder)), Path(os.path.realpath(out))
    if real_out == real_folder:
        raise OutputError(f"the results would land among the images of {folder}", "name another folder with -o")
    if os.path.exists(out) and not os.path.isdir(out):
        raise OutputError(f"{out} is not a folder")
    is_inside = real_out.is_relative_to(real_folder)
    return [path for path in images_in(folder) if not (is_inside and path.resolve().is_relative_to(real_out))]


def _each(
    paths: list[Path], work: Callable[[bytes], Any], finish: Callable[[Path, Any], Row], cluster: str | None
) -> list[Row]:
    """Workers get the files' bytes and give results back, so only this process touches the disk."""
    items = ((index, _attempt(file_bytes, path)) for index, path in enumerate(paths))
    rows: list[Row] = [{"image": path} for path in paths]
    with closing(processes.run_all(partial(_numbered, work), items, len(paths), cluster)) as results:
        for index, result in results:
            row = _attempt(partial(finish, paths[index]), result)
            rows[index] |= {"error": str(row), "hint": row.hint} if isinstance(row, StegoError) else row
    return rows


def _numbered(work: Callable[[bytes], Any], item: tuple[int, Any]) -> tuple[int, Any]:
    return item[0], _attempt(work, item[1])


def _attempt(function: Callable[[Any], Any], given: Any) -> Any:
    """A failure is passed along as a value."""
    try:
        return given if isinstance(given, StegoError) else function(given)
    except StegoError as error:
        return error
    except MemoryError:
        return StegoError("out of memory")
