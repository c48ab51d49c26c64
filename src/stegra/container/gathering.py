"""Collect what is to be hidden."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from stegra import limits
from stegra.container.payload import Kind, Secret, entry
from stegra.errors import InputError
from stegra.support.output import AnyPath

_SPLIT = "hide it as several smaller secrets"
_ARCHIVE = "put them in an archive first"


@dataclass(frozen=True)
class Gathered:
    secret: Secret
    left_out: tuple[str, ...] = ()
    """The names of links that lead out of their folder, or nowhere."""


SecretSource = (
    bytes
    | bytearray
    | memoryview
    | str
    | os.PathLike[str]
    | Iterable[AnyPath]
    | Mapping[str, bytes]
    | Secret
    | Gathered
)


def gather(source: SecretSource) -> Gathered:
    """A str is text. Paths are files or folders, and so is a mapping from names to contents."""
    if isinstance(source, Gathered):
        return source
    left_out: list[str] = []
    if isinstance(source, Secret):
        # A revealed picture is a PNG file, and no longer the payload that its kind stands for.
        secret = of_files(source.files.items()) if source.kind == Kind.PICTURE else source
    elif isinstance(source, str):
        secret = Secret(Kind.TEXT, source.encode(errors="surrogateescape"))
    elif isinstance(source, bytes | bytearray | memoryview):
        secret = Secret(Kind.BYTES, bytes(source))
    elif isinstance(source, Mapping):
        secret = of_files(source.items())
    else:
        secret = of_files(_read_all([source] if isinstance(source, os.PathLike) else source, left_out))
    limits.check(len(secret.content), limits.SECRET_BYTES, "the secret has {} bytes", _SPLIT)
    return Gathered(secret, tuple(left_out))


def of_files(files: Iterable[tuple[str, bytes]]) -> Secret:
    entries: dict[bytes, bytes] = {}
    for name, data in files:
        encoded = name.encode(errors="surrogateescape")
        if encoded in entries:
            raise InputError(f"two of the files are named {name}", "rename one, or hide the folders that hold them")
        limits.check(len(encoded), 0xFFFF, "a file's name has {} bytes")
        limits.check(len(entries) + 1, limits.SECRET_FILES, "the secret has {} files", _ARCHIVE)
        entries[encoded] = data
    if not entries:
        raise InputError("there is nothing to hide")
    return Secret(Kind.FILES, b"".join(entry(name, data) for name, data in entries.items()))


def _read_all(paths: Iterable[AnyPath], left_out: list[str]) -> Iterator[tuple[str, bytes]]:
    try:
        found: list[tuple[str, Path | None]] = []
        for path in paths:
            for one in _walk(Path(path), Path(os.path.abspath(path)).name, (), left_out):
                found.append(one)
                limits.check(len(found), limits.SECRET_FILES, "the secret has {} files", _ARCHIVE)
        size = sum(file.stat().st_size for _, file in found if file)
        limits.check(size, limits.SECRET_BYTES, "the secret has {} bytes", _SPLIT)
        for name, file in found:
            if file is None:
                yield name, b""
            else:
                with file.open("rb") as stream:
                    yield name, stream.read(file.stat().st_size or limits.SECRET_BYTES + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


def _walk(path: Path, name: str, above: tuple[Path, ...], left_out: list[str]) -> Iterator[tuple[str, Path | None]]:
    """Each file under `path` with its name in the secret, and each empty folder with None.

    `above` has the real paths of the folders that hold it, from the one that the user named.
    """
    mode = path.stat().st_mode
    if not stat.S_ISDIR(mode):
        if above and not stat.S_ISREG(mode):
            raise InputError(f"{path} is not an ordinary file", "move it out of the folder")
        yield name, path
        return
    real = Path(os.path.realpath(path))
    if real in above:
        raise InputError(f"{path} is a link to a folder that holds it", "remove the link")
    above = (*above, real)
    is_empty = True
    for child in sorted(path.iterdir()):
        leads_nowhere = child.is_symlink() and not os.path.exists(child)
        if leads_nowhere or not Path(os.path.realpath(child)).is_relative_to(above[0]):
            left_out.append(f"{name}/{child.name}")
        else:
            is_empty = False
            yield from _walk(child, f"{name}/{child.name}", above, left_out)
    if is_empty:
        yield name + "/", None
