"""A short message that survives recompression, resizing and turning."""

from stegra.schemes.base import Message, Scheme, Search
from stegra.schemes.robust import reading


class Robust(Scheme):
    def find(self, search: Search) -> Message | None:
        found = reading.find(search.data, search.credential, screened=search.is_quick)
        return Message(found.payload, found.key) if found else None


ROBUST = Robust()
