"""A short message that survives being sent: tiled, so that it survives a crop too, or else on a lattice."""

from stegra.imaging.formats.bitmap import Bitmap
from stegra.schemes.base import Message, Scheme, Search
from stegra.schemes.robust import reading


class Robust(Scheme):
    def find(self, search: Search) -> Message | None:
        return reading.find(
            search.file if isinstance(search.file, Bitmap) else search.data, search.credential, search.is_quick
        )


ROBUST = Robust()
