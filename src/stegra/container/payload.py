"""What is hidden, and its form inside the envelope."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from zlib_ng import zlib_ng as zlib

from stegra import limits
from stegra.errors import ImageError, InputError, OutputError, StegoError
from stegra.imaging import files, names
from stegra.support import filenames, output
from stegra.support.output import AnyPath

_DEFLATED = 0x80
_ENTRY = struct.Struct(">HI")  # the lengths of a name and of its content

FILE_OVERHEAD = _ENTRY.size


class Kind(IntEnum):
    BYTES = 0
    TEXT = 1
    FILES = 2
    PICTURE = 3
    STEGOT = 4
    STEGOT_WITH_PROFILE = 5
    PART = 6
    STEGOT_WITH_CHECKSUM = 7


@dataclass(frozen=True, repr=False)
class Secret:
    """A revealed secret."""

    kind: Kind
    content: bytes
    damaged: bool = False
    """Only a StegOT picture can be: its image was edited after hiding. Any other secret is exact, or is not found."""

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
        contents = list(self.files.values())
        if len(contents) != 1:
            raise InputError(f"the secret is {len(contents)} files, not one", "use .files")
        return contents[0]

    @property
    def text(self) -> str:
        try:
            return self.data.decode()
        except UnicodeDecodeError:
            raise InputError("the secret is not UTF-8 text", "use .data") from None

    @property
    def is_single(self) -> bool:
        """Whether it is one thing, and not several files or a folder."""
        paths = list(self.files)
        return len(paths) <= 1 and "/" not in "".join(paths)

    @property
    def as_files(self) -> dict[str, bytes]:
        """`files`, with a name for text or bytes too."""
        return self.files or {"secret.txt" if self.kind == Kind.TEXT else "secret.bin": self.content}

    def sizes(self) -> dict[str, int]:
        """Of the files, by the names that they were given."""
        return {name: len(data) for name, data in _entries(self.content)} if self.kind == Kind.FILES else {}

    def listing(self) -> dict[str, int]:
        """The sizes of `as_files`."""
        return {name: len(data) for name, data in self.as_files.items()}

    def save(self, path: AnyPath, force: bool = False) -> list[Path]:
        """Write one thing to `path`, or files into the folder `path`, private to this user. Gives what it wrote.

        A picture is converted if `path` names another image format than its own.
        """
        if not self.is_single or output.names_folder(path):
            return output.write_tree(Path(path), self.as_files)
        ((name, data),) = self.as_files.items()
        return [output.write(path, _as_named(data, name, path), force, private=True)]

    def pack(self, compress: bool = True) -> bytes:
        level = 9 if len(self.content) < 1 << 20 else 5
        deflated = zlib.compress(self.content, level, wbits=-15) if compress else self.content
        if len(deflated) < len(self.content):
            return bytes([self.kind | _DEFLATED]) + deflated
        return bytes([self.kind]) + self.content

    @classmethod
    def unpack(cls, payload: bytes) -> "Secret":
        kind = kind_byte(payload)
        content = payload[1:]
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


def entry(name: bytes, data: bytes) -> bytes:
    """One file within a secret of the kind FILES."""
    return _ENTRY.pack(len(name), len(data)) + name + data


def content_of(payload: int) -> int:
    """The bytes of one incompressible file that fit in a payload of this size.

    What is kept aside for its name is the longest possible, unless that is over a 25th of the payload.
    """
    return max(payload - 1 - FILE_OVERHEAD - min(max(payload // 25, 16), 255), 0)


def kind_byte(payload: bytes) -> int:
    return payload[0] & ~_DEFLATED


def _entries(content: bytes) -> Iterator[tuple[str, bytes]]:
    position = count = 0
    while position < len(content):
        count += 1
        limits.check(count, limits.SECRET_FILES, "the secret has {} files")
        name_start = position + _ENTRY.size
        if name_start > len(content):
            raise malformed()
        name_length, length = _ENTRY.unpack_from(content, position)
        data_start = name_start + name_length
        position = data_start + length
        if position > len(content):
            raise malformed()
        yield content[name_start:data_start].decode(errors="replace"), content[data_start:position]


def _as_named(picture: bytes, own_name: str, path: AnyPath) -> bytes:
    """A picture in the format that `path` asks for. Any other file, and a picture in that format already, unchanged."""
    own, wanted = names.format_of(own_name), names.format_of(path)
    if own is None or wanted in (None, own):
        return picture
    try:
        if files.kind_of(picture).format == wanted:
            return picture
    except ImageError:  # it cannot be converted: it is damaged, an animation, or no picture after all
        wanted = None
    if wanted not in names.SUFFIXES:
        raise OutputError(
            f"the secret is {own_name}, which cannot be written as {Path(path).name}",
            f"name the output {Path(own_name).suffix}",
        )
    from stegra.imaging import conversion

    shown, tags = conversion.opened(picture)
    return conversion.finished(shown, wanted, tags)
