"""One secret over many photos. Each holds a part in an ordinary envelope, under a salt of its own."""

from pathlib import Path

from stegra.container.payload import Kind, Secret, kind_byte
from stegra.schemes.base import Message, Scheme, Search


class AlbumScheme(Scheme):
    def find(self, search: Search) -> Message | None:
        message = search.in_envelope
        return message if message and kind_byte(message.payload) == Kind.PART else None

    def reveal(self, message: Message, weights: Path | None) -> Secret:
        """One part alone is seldom enough, and then the error says what it is a part of."""
        from stegra.schemes.album.parts import Part, joined

        return joined([Part.unpack(message.payload)])


ALBUM = AlbumScheme()
