"""The chunks of a PNG file."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from zlib_ng import zlib_ng

from stegra import limits
from stegra.errors import ImageError

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOUR_SPACE = (b"iCCP", b"cHRM", b"cICP", b"gAMA", b"sRGB")
TEXTS = (b"tEXt", b"zTXt", b"iTXt")

_LONGEST_TEXT = 1 << 26
_KNOWN = {*COLOUR_SPACE, *TEXTS, *b"IHDR PLTE IDAT IEND tRNS sBIT mDCV cLLI bKGD hIST sPLT tIME pCAL sCAL sTER".split()}


def damaged(cause: str) -> ImageError:
    return ImageError(f"the PNG is damaged: {cause}", "use an intact copy")


@dataclass(frozen=True)
class Chunk:
    kind: bytes
    start: int
    body: memoryview

    @property
    def end(self) -> int:
        return self.start + 12 + len(self.body)

    @property
    def is_safe_to_copy(self) -> bool:
        """Whether it stays true when the image data changes. Apple's iDOT and C2PA's caBX do not."""
        return self.kind in _KNOWN or self.kind[3:].islower()

    def __bytes__(self) -> bytes:
        return packed(self.kind, self.body)


def chunks(data: bytes) -> Iterator[Chunk]:
    """The chunks up to IEND, or to the end of a file that lacks it."""
    position = len(SIGNATURE)
    count = 0
    while position + 12 <= len(data):
        count += 1
        limits.check(count, limits.PNG_CHUNKS, "the PNG has {} chunks", "save it again")
        length, kind = struct.unpack_from(">I4s", data, position)
        if position + 12 + length > len(data):
            raise damaged("it is cut short")
        chunk = Chunk(kind, position, memoryview(data)[position + 8 : position + 8 + length])
        yield chunk
        if kind == b"IEND":
            return
        position = chunk.end


def packed(kind: bytes, body: bytes | memoryview) -> bytes:
    return b"".join([struct.pack(">I4s", len(body), kind), body, zlib_ng.crc32(body, zlib_ng.crc32(kind)).to_bytes(4)])


def edited(data: bytes, edit: Callable[[Chunk], bytes | None]) -> bytes:
    """`edit` gives what takes a chunk's place, or None to leave it."""
    pieces = []
    position = 0
    for chunk in chunks(data):
        if (new := edit(chunk)) is not None:
            pieces += [data[position : chunk.start], new]
            position = chunk.end
    return b"".join([*pieces, data[position:]]) if pieces else data


@dataclass(frozen=True)
class Text:
    """A tEXt, zTXt or iTXt chunk."""

    kind: bytes
    keyword: bytes
    prefix: bytes
    """All that comes before the content."""
    content: bytes
    is_compressed: bool

    @classmethod
    def of(cls, chunk: Chunk) -> "Text":
        """Content that cannot be read counts as empty."""
        body = bytes(chunk.body)
        keyword, _, content = body.partition(b"\0")
        is_compressed = chunk.kind == b"zTXt" or (chunk.kind == b"iTXt" and content.startswith(b"\1"))
        if chunk.kind == b"zTXt":
            content = content[1:]
        elif chunk.kind == b"iTXt":
            content = content[2:].split(b"\0", 2)[-1]
        prefix = body[: len(body) - len(content)]
        try:
            content = zlib_ng.decompressobj().decompress(content, _LONGEST_TEXT) if is_compressed else content
        except zlib_ng.error:  # type: ignore[misc]  # its stubs declare an instance
            content = b""
        return cls(chunk.kind, keyword, prefix, content, is_compressed)

    @property
    def profile_name(self) -> bytes | None:
        """ImageMagick and GIMP store EXIF, XMP and IPTC data as a "raw profile", in hexadecimal."""
        name = self.keyword.removeprefix(b"Raw profile type ")
        return name.lower() if name != self.keyword else None

    @property
    def profile(self) -> bytes:
        try:
            return bytes.fromhex(self.content.split(maxsplit=2)[2].decode())
        except (IndexError, ValueError):
            return b""

    def with_content(self, content: bytes) -> bytes:
        import zlib  # as the programs that write such chunks do

        return packed(self.kind, self.prefix + (zlib.compress(content) if self.is_compressed else content))


def raw_profile(name: bytes, profile: bytes) -> bytes:
    """The content of a text chunk whose keyword is "Raw profile type NAME"."""
    return b"\n%s\n%8d\n%s\n" % (name, len(profile), profile.hex("\n", -36).encode())
