"""Cut a secret into parts with a fountain code (RaptorQ, RFC 6330), and join any that are enough.

The code turns the secret's K symbols into as many as are wanted, of which almost any K give it back. So parts may be
of any sizes.
"""

import hashlib
import os
import struct
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from itertools import accumulate, islice

import raptorq

from stegra import limits
from stegra.container.payload import Kind, Secret, malformed
from stegra.errors import IncompleteAlbumError, StegoError
from stegra.support.words import counted, in_units

_HEADER = struct.Struct(">B8sIHHBI")  # the kind, the fields of Album, the first symbol's number
_PACKET_HEADER = 4  # in the library's packets: the source block, which is always 0, and the symbol's number
_SYMBOL_NUMBERS = 1 << 24
_MOST_SURPLUS = 16  # symbols beyond K that are worth trying

HEADER_BYTES = _HEADER.size
DIGEST_BYTES = 16
MOST_SYMBOLS = 1 << 15
"""Of the secret. RaptorQ's one source block takes up to 56,403."""
SYMBOL_SIZES = tuple(1 << power for power in range(14))
MARGIN = 2
"""Symbols beyond K. With K, decoding fails once in a hundred times, and with K + 2 under once in a million."""


@dataclass(frozen=True)
class Album:
    """What all parts of one secret say alike."""

    id: bytes
    length: int
    """Of what is coded: a digest, and the packed secret."""
    symbol_bytes: int
    photos: int
    spare: int

    @property
    def source_symbols(self) -> int:
        return -(-self.length // self.symbol_bytes)

    def __str__(self) -> str:
        return f"album {self.id.hex()[:8]} ({in_units(self.length - DIGEST_BYTES)} in {counted(self.photos, 'photo')})"


@dataclass(frozen=True)
class Part:
    album: Album
    first: int
    """Its symbols have consecutive numbers, from this one."""
    symbols: bytes = field(repr=False)

    def pack(self) -> bytes:
        return _HEADER.pack(Kind.PART, *astuple(self.album), self.first) + self.symbols

    @classmethod
    def unpack(cls, payload: bytes) -> "Part":
        """It checks all that the decoder takes on trust."""
        if len(payload) <= HEADER_BYTES:
            raise malformed()
        kind, *fields, first = _HEADER.unpack_from(payload)
        album = Album(*fields)
        symbols = payload[HEADER_BYTES:]
        if kind != Kind.PART or album.symbol_bytes not in SYMBOL_SIZES or album.spare >= album.photos:
            raise malformed()
        if album.length <= DIGEST_BYTES or album.source_symbols > MOST_SYMBOLS:
            raise malformed()
        if len(symbols) % album.symbol_bytes or first + len(symbols) // album.symbol_bytes > _SYMBOL_NUMBERS:
            raise malformed()
        limits.check(album.length - DIGEST_BYTES - 1, limits.SECRET_BYTES, "the album's secret has {} bytes")
        return cls(album, first, symbols)

    def numbered(self) -> Iterator[tuple[int, bytes]]:
        size = self.album.symbol_bytes
        return enumerate((self.symbols[at : at + size] for at in range(0, len(self.symbols), size)), self.first)


def split(payload: bytes, symbol_bytes: int, counts: Sequence[int], spare: int) -> list[Part]:
    """Part i has `counts[i]` symbols. They are joined again without the largest `spare`, as a check."""
    coded = _digest(payload) + payload
    album = Album(os.urandom(8), len(coded), symbol_bytes, len(counts), spare)
    packets = raptorq.Encoder.with_defaults(coded, symbol_bytes).get_encoded_packets(sum(counts) - album.source_symbols)
    parts = [
        Part(album, first, b"".join(packet[_PACKET_HEADER:] for packet in packets[first : first + count]))
        for first, count in zip(accumulate(counts, initial=0), counts, strict=False)
    ]
    if _decoded(sorted(parts, key=lambda part: -len(part.symbols))[spare:]) != coded:
        raise StegoError("the album's parts did not give the secret back", "try again with another number of photos")
    return parts


def by_album(parts: Iterable[Part]) -> dict[Album, list[Part]]:
    albums: dict[Album, list[Part]] = {}
    for part in parts:
        albums.setdefault(part.album, []).append(part)
    return albums


def joined(parts: Collection[Part]) -> Secret:
    """From parts of one album, in any order, and with duplicates or not."""
    album = next(iter(parts)).album
    coded = _decoded(parts)
    if coded is None:
        raise _too_few(album, len({part.first for part in parts}))
    digest, payload = coded[:DIGEST_BYTES], coded[DIGEST_BYTES:]
    if digest != _digest(payload):
        raise StegoError(f"the parts of {album} do not fit together: one was not made with the others")
    secret = Secret.unpack(payload)
    if secret.kind > Kind.FILES:
        raise malformed()
    return secret


def _decoded(parts: Collection[Part]) -> bytes | None:
    album = next(iter(parts)).album
    symbols = {number: symbol for part in parts for number, symbol in part.numbered()}
    if len(symbols) < album.source_symbols:
        return None
    decoder = raptorq.Decoder.with_defaults(album.length, album.symbol_bytes)
    for number in islice(sorted(symbols), album.source_symbols + _MOST_SURPLUS):
        if coded := decoder.decode(number.to_bytes(_PACKET_HEADER) + symbols[number]):
            return coded
    return None


def _digest(payload: bytes) -> bytes:
    return hashlib.sha256(payload).digest()[:DIGEST_BYTES]


def _too_few(album: Album, found: int) -> IncompleteAlbumError:
    """So many more are enough whichever they are. If they are large ones, fewer may do."""
    needed = max(album.photos - album.spare - found, 1)
    error = IncompleteAlbumError(
        f"found {counted(found, 'part')} of {album}, which needs about {needed:,} more",
        "put its photos in one folder, as the original files, and reveal that folder",
    )
    error.found, error.needed = found, needed
    return error
