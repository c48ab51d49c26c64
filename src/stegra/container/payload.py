"""What is hidden, and its form inside the envelope."""

import os
import stat
import struct
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from zlib_ng import zlib_ng as zlib

from stegra import limits
from stegra.errors import InputError, StegoError
from stegra.support import filenames, output

AnyPath = str | os.PathLike[str]
SecretSource = bytes | bytearray | memoryview | str | os.PathLike[str] | Iterable[AnyPath] | Mapping[str, bytes]

_DEFLATED = 0x80
_ENTRY = struct.Struct(">HI")  # the lengths of a name and of its content
_SPLIT = "split the secret over several images"

FILE_OVERHEAD = _ENTRY.size


class Kind(IntEnum):
    BYTES = 0
    TEXT = 1
    FILES = 2
    PICTURE = 3
    STEGOT = 4


@dataclass(frozen=True, repr=False)
class Secret:
    """A revealed secret."""

    kind: Kind
    content: bytes

    def __repr__(self) -> str:
        return f"<Secret: {self.kind.name.lower()}, {len(self.content):,} bytes>"

    @property
    def files(self) -> dict[str, bytes]:
        """The hidden files by their relative names, made safe to write. An empty folder's name ends in "/"."""
        if self.kind != Kind.FILES:
            return {"picture.png": self.content} if self.kind == Kind.PICTURE else {}
        entries = list(_entries(self.content))
        return dict(zip(filenames.safe_paths(name for name, _ in entries), (data for _, data in entries), strict=True))

    @property
    def data(self) -> bytes:
        """The bytes, the text in UTF-8, or the content of the only file."""
        if self.kind != Kind.FILES:
            return self.content
        files = self.files
        if len(files) != 1:
            raise InputError(f"the secret is {len(files)} files, not one", "use .files")
        return next(iter(files.values()))

    @property
    def text(self) -> str:
        try:
            return self.data.decode()
        except UnicodeDecodeError:
            raise InputError("the secret is not UTF-8 text", "use .data") from None

    @property
    def is_single(self) -> bool:
        """Whether it is one thing, and not several files or a folder."""
        names = list(self.files)
        return len(names) <= 1 and "/" not in "".join(names)

    def save(self, path: AnyPath, force: bool = False) -> list[Path]:
        """Write one thing to `path`, or files into the folder `path`, private to this user. Gives what it wrote."""
        if self.files and (not self.is_single or os.path.isdir(path) or os.fspath(path).endswith("/")):
            return output.write_tree(Path(path), self.files)
        return [output.write(Path(path), self.data, force, private=True)]

    def pack(self, compress: bool = True) -> bytes:
        level = 9 if len(self.content) < 1 << 20 else 5
        deflated = zlib.compress(self.content, level, wbits=-15) if compress else self.content
        if len(deflated) < len(self.content):
            return bytes([self.kind | _DEFLATED]) + deflated
        return bytes([self.kind]) + self.content

    @classmethod
    def unpack(cls, payload: bytes) -> "Secret":
        kind, content = payload[0] & ~_DEFLATED, payload[1:]
        if kind > max(Kind):
            raise StegoError("the message is of a kind that this stegra does not know", "upgrade stegra")
        if payload[0] & _DEFLATED:
            unpacker = zlib.decompressobj(-15)
            try:
                content = unpacker.decompress(content, limits.SECRET_BYTES + 1)
            except zlib.error:  # type: ignore[misc]  # its stubs declare an instance
                raise malformed() from None
            limits.check(len(content), limits.SECRET_BYTES, "the secret unpacks to {} bytes")
            if not unpacker.eof:
                raise malformed()
        if kind == Kind.FILES and not list(_entries(content)):
            raise malformed()
        return cls(Kind(kind), content)


def malformed() -> StegoError:
    return StegoError("the passphrase is right, but the message was not packed by stegra")


def gather(source: SecretSource | Secret) -> Secret:
    """A str is text. Paths are files or folders, and so is a mapping from names to contents."""
    if isinstance(source, Secret):
        return source
    if isinstance(source, str):
        secret = Secret(Kind.TEXT, source.encode(errors="surrogateescape"))
    elif isinstance(source, bytes | bytearray | memoryview):
        secret = Secret(Kind.BYTES, bytes(source))
    elif isinstance(source, Mapping):
        secret = gather_named(source.items())
    else:
        secret = gather_named(_read_all([source] if isinstance(source, os.PathLike) else source))
    limits.check(len(secret.content), limits.SECRET_BYTES, "the secret has {} bytes", _SPLIT)
    return secret


def gather_named(files: Iterable[tuple[str, bytes]]) -> Secret:
    entries: dict[bytes, bytes] = {}
    for name, data in files:
        encoded = name.encode(errors="surrogateescape")
        if encoded in entries:
            raise InputError(f"two of the files are named {name}", "rename one, or hide the folders that hold them")
        limits.check(len(encoded), 0xFFFF, "a file's name has {} bytes")
        limits.check(len(entries) + 1, limits.SECRET_FILES, "the secret has {} files", "put them in an archive first")
        entries[encoded] = data
    if not entries:
        raise InputError("there is nothing to hide")
    return Secret(
        Kind.FILES, b"".join(_ENTRY.pack(len(name), len(data)) + name + data for name, data in entries.items())
    )


def _entries(content: bytes) -> Iterator[tuple[str, bytes]]:
    position = count = 0
    while position < len(content):
        limits.check(count := count + 1, limits.SECRET_FILES, "the secret has {} files")
        name = position + _ENTRY.size
        name_length, length = _ENTRY.unpack_from(content, position) if name <= len(content) else (1, 0)
        position = name + name_length + length
        if position > len(content):
            raise malformed()
        yield content[name : name + name_length].decode(errors="replace"), content[name + name_length : position]


def _read_all(paths: Iterable[AnyPath]) -> Iterator[tuple[str, bytes]]:
    try:
        found: list[tuple[str, Path | None]] = []
        for path in paths:
            for entry in _walk(Path(path), Path(os.path.abspath(path)).name, frozenset()):
                found.append(entry)
                limits.check(len(found), limits.SECRET_FILES, "the secret has {} files", "put them in an archive first")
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


def _walk(path: Path, name: str, above: frozenset[Path]) -> Iterator[tuple[str, Path | None]]:
    """Each file under `path` with its name in the secret, and each empty folder with None. Links are followed."""
    mode = path.stat().st_mode
    if not stat.S_ISDIR(mode):
        if above and not stat.S_ISREG(mode):
            raise InputError(f"{path} is not an ordinary file", "move it out of the folder")
        yield name, path
        return
    if path.resolve() in above:
        raise InputError(f"{path} is a link to a folder that holds it", "remove the link")
    children = sorted(path.iterdir())
    if not children:
        yield name + "/", None
    for child in children:
        yield from _walk(child, f"{name}/{child.name}", above | {path.resolve()})
