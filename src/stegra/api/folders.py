"""hide, reveal and capacity over many images. Each gives a row for each image, and a bad one does not stop the rest."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from stegra.api import hiding, revealing
from stegra.container.payload import Kind, Secret, SecretSource, gather
from stegra.crypto.keys import Passphrase
from stegra.errors import OutputError, StegoError
from stegra.imaging import names
from stegra.imaging.folders import images_in
from stegra.imaging.source import file_bytes
from stegra.schemes.stego import Stego
from stegra.support import output, processes

Row = dict[str, Any]


def hide(
    folder: Path,
    secret: SecretSource,
    passphrase: Passphrase,
    out: Path,
    force: bool,
    cluster: str | None,
    choices: dict[str, Any],
) -> Iterator[Row]:
    """Each output has its cover's name, with another suffix added if its format is another."""

    paths = _inputs(folder, out)
    inputs = {path.resolve() for path in paths}

    def save(path: Path, stego: Stego) -> Row:
        target = out / path.relative_to(folder)
        if target.suffix.lower() not in names.SUFFIXES[stego.format]:
            target = target.with_name(target.name + names.SUFFIXES[stego.format][0])
        output.make_folder(target.parent)
        output.check_free(target, force, [target] if target.resolve() in inputs else [])
        return {"output": stego.save(target, force), **stego.facts()}

    work = partial(hiding.hide, secret=gather(secret), passphrase=passphrase, **choices)
    return _each(paths, work, save, cluster)


def reveal(folder: Path, passphrase: Passphrase, out: Path, cluster: str | None, weights: str | None) -> Iterator[Row]:
    def save(path: Path, secret: Secret) -> Row:
        files = secret.files or {"secret.txt" if secret.kind == Kind.TEXT else "secret.bin": secret.data}
        return {"files": output.write_tree(out / path.relative_to(folder), files)}

    return _each(_inputs(folder, out), partial(revealing.reveal, passphrase=passphrase, weights=weights), save, cluster)


def survey(covers: Sequence[Path], method: str | None, max_rate: float | None, cluster: str | None) -> Iterator[Row]:
    paths = [path for cover in covers for path in (images_in(cover) if cover.is_dir() else [cover])]
    return _each(paths, partial(hiding.survey, method=method, max_rate=max_rate), lambda path, row: row, cluster)


def _inputs(folder: Path, out: Path) -> list[Path]:
    if out.resolve() == folder.resolve():
        raise OutputError(f"the results would land among the images of {folder}", "name another folder with -o")
    if out.exists() and not out.is_dir():
        raise OutputError(f"{out} is not a folder")
    inside = out.resolve().is_relative_to(folder.resolve())
    return [path for path in images_in(folder) if not (inside and path.resolve().is_relative_to(out.resolve()))]


def _each(
    paths: list[Path], work: Callable[[bytes], Any], finish: Callable[[Path, Any], Row], cluster: str | None
) -> Iterator[Row]:
    """Workers get the files' bytes and give results back, so only this process touches the disk."""
    items = ((index, _attempt(file_bytes, path)) for index, path in enumerate(paths))
    rows = {}
    for index, result in processes.run_all(partial(_numbered, work), items, len(paths), cluster):
        row = _attempt(partial(finish, paths[index]), result)
        rows[index] = {"image": paths[index]} | (
            {"error": str(row), "hint": row.hint} if isinstance(row, StegoError) else row
        )
    yield from (rows[index] for index in sorted(rows))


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
