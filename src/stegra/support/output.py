"""Write files whole or not at all, and never over another by surprise."""

import errno
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from stegra.errors import OutputError


def check_free(path: Path, force: bool = False, inputs: Iterable[str | os.PathLike[str]] = ()) -> None:
    """Refuse early what `write` would refuse late, and an output that is one of the inputs."""
    if not os.path.lexists(path):
        if not os.path.isdir(path.parent):
            raise OutputError(f"cannot write {path}: the folder {path.parent} does not exist")
        return
    if path.exists() and any(os.path.exists(other) and path.samefile(other) for other in inputs):
        raise OutputError(f"{path} is also an input, and would be lost", "choose another name for the output")
    if not path.is_file():
        kind = "a folder" if path.is_dir() else "not an ordinary file"
        raise OutputError(f"{path} is {kind}", "name a file, or - for standard output")
    if not force:
        raise OutputError(f"{path} exists", "choose another name, or replace it with --force")


def write(path: Path, data: bytes, force: bool = False, private: bool = False) -> Path:
    check_free(path, force)
    with _explained(path):
        _publish(path.resolve(), data, 0o600 if private else 0o666, force)
    return path


def make_folder(folder: Path) -> None:
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)


def write_tree(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Private files under names that someone else chose. Nothing is ever replaced, and a failure removes them all."""
    for top in {name.split("/")[0] for name in files}:
        if os.path.lexists(folder / top):  # so no name can pass through a link, either
            raise OutputError(f"{folder / top} exists", "move it away, or choose another place with -o")
    made: list[Path] = []
    try:
        for name, data in files.items():
            path = folder / name
            with _explained(path):
                for parent in reversed([path, *path.parents] if name.endswith("/") else path.parents):
                    if not parent.is_dir():
                        parent.mkdir(0o700)
                        made.append(parent)
                if not name.endswith("/"):
                    _publish(path, data, 0o600, replace=False, durable=len(files) < 100)
                    made.append(path)
    except BaseException:
        for path in reversed(made):
            with suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
        raise
    return [folder / name for name in files]


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from None


def _publish(path: Path, data: bytes, mode: int, replace: bool, durable: bool = True) -> None:
    """Where the system allows, the file has no name until it is whole, so that even a kill leaves nothing behind."""
    staging = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        descriptor, nameless = _create(staging, mode)
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(descriptor)
            if nameless:
                # Naming a folder makes Python call linkat, which alone follows the link in /proc.
                os.link(f"/proc/self/fd/{descriptor}", staging if replace else path, src_dir_fd=descriptor)
                if not replace:
                    return
        if not replace and os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
        os.replace(staging, path)
    finally:
        with suppress(OSError):
            staging.unlink()


def _create(staging: Path, mode: int) -> tuple[int, bool]:
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):  # not every file system can
            return os.open(staging.parent, os.O_TMPFILE | os.O_WRONLY, mode), True
    return os.open(staging, os.O_CREAT | os.O_EXCL | os.O_WRONLY | getattr(os, "O_BINARY", 0), mode), False
