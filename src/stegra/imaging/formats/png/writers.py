"""Write a PNG as its cover's writer would have.

A writer shows in four ways: its compressor, its rule for choosing row filters, the sizes of its IDAT chunks, and its
other chunks. If the first three cannot be found, the whole file is written as Pillow or libpng writes it.
"""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stegra.imaging.formats import deflate
from stegra.imaging.formats.bitmap import Draft
from stegra.imaging.formats.png import chunks, filters
from stegra.imaging.formats.png.chunks import Chunk, Text
from stegra.imaging.formats.png.filters import AVERAGE, NONE, PAETH, SUB, UP, Layout, Rule
from stegra.support.threads import in_background

_LIBPNG_RULE = (NONE, SUB, UP, AVERAGE, PAETH)
_PILLOW_RULES = [(NONE, UP, SUB, PAETH), (NONE, UP, SUB, AVERAGE, PAETH)]  # the second with optimize=True
_OTHER_RULES = [_LIBPNG_RULE, (SUB,), (NONE,), (UP,), (PAETH,), (AVERAGE,), (NONE, SUB, UP)]
_ONE_CHUNK = (1 << 31) - 1
_CHUNK_ORDER = b"iCCP cICP gAMA cHRM sRGB mDCV cLLI sBIT iTXt tEXt zTXt tRNS pHYs eXIf".split()
_WRITERS_NAMES = (b"Software", b"date:create", b"date:modify", b"date:timestamp")


@dataclass(frozen=True)
class Writer:
    compressor: deflate.Compressor
    rule: Rule
    chunk_size: int

    def image_data(self, layout: Layout, pixels: np.ndarray) -> bytes:
        """The IDAT chunks of uint8 [height, width, bytes in a pixel]."""
        rows = layout.filtered(pixels, filters.chosen(layout.magnitudes(pixels), self.rule))
        stream = memoryview(self.compressor.compress(rows))
        starts = range(0, len(stream), self.chunk_size)
        return b"".join(chunks.packed(b"IDAT", stream[start : start + self.chunk_size]) for start in starts)


_LIBPNG = Writer(deflate.Zlib(zlib, 6, zlib.Z_FILTERED, 8), _LIBPNG_RULE, 8192)


@dataclass(frozen=True)
class Pillow:
    """Pillow itself. Its own zlib-ng now and then picks another match than ours, which a `Writer` would miss."""

    level: int = 6
    optimises: bool = False

    def image_data(self, layout: Layout, pixels: np.ndarray) -> bytes:
        """Filters work on bytes, so 16-bit grey gives the same chunks as grey with alpha."""
        from PIL import Image

        from stegra.imaging.formats import pillow

        image = Image.fromarray(pixels[..., 0] if layout.pixel == 1 else pixels)
        file = pillow.encode(image, "png", compress_level=self.level, optimize=self.optimises)
        return b"".join(file[chunk.start : chunk.end] for chunk in chunks.chunks(file) if chunk.kind == b"IDAT")

    def begins_with(self, first: Chunk, layout: Layout, pixels: np.ndarray) -> bool:
        """Only so many rows are compressed that the deflate blocks in the first chunk are complete."""
        enough = 3 * _pillow_chunk_size(layout)
        rows = 2 * enough // pixels[0].size + 1
        while len(start := self.image_data(layout, pixels[:rows])) < enough and rows < len(pixels):
            rows *= 2
        return start.startswith(bytes(first))


class Imitation:
    """Writes other pixels into one cover."""

    def __init__(
        self, data: bytes, listed: list[Chunk], layout: Layout, pixels: np.ndarray, used: np.ndarray, as_is: bool
    ) -> None:
        """`used` is each row's filter. With `as_is`, the other chunks stay even if the writer is unknown."""
        self._data, self._listed, self._layout, self._pixels, self._used = data, listed, layout, pixels, used
        self._image_data = [chunk for chunk in listed if chunk.kind == b"IDAT"]
        self._as_is = as_is
        self._was_rewritten = False

    def write(self, pixels: np.ndarray) -> bytes:
        if self._pillow:
            return self._with_image_data(self._pillow.image_data(self._layout, pixels))
        if writer := self._own_writer(self._search.likeliest()):
            confirming = in_background(self._search.confirmed)
            image_data = writer.image_data(self._layout, pixels)
            if confirmed := self._own_writer(confirming.result()):
                return self._with_image_data(
                    image_data if confirmed == writer else confirmed.image_data(self._layout, pixels)
                )
        if self._as_is:
            return self._with_image_data(self._by_a_common_writer(self._layout, pixels))
        self._was_rewritten = not isinstance(self._data, Draft)
        return self._rewritten(self._by_a_common_writer(replace(self._layout, is_interlaced=False), pixels))

    def notes(self) -> tuple[str, ...]:
        if not self._was_rewritten:
            return ()
        return ("the program that wrote the cover cannot be imitated, so the PNG was written as a common one does",)

    @cached_property
    def _pillow(self) -> Pillow | None:
        """The settings with which Pillow wrote the cover, if it did."""
        first = self._image_data[0]
        has_its_chunks = len(self._image_data) == 1 or len(first.body) == _pillow_chunk_size(self._layout)
        if not (self._is_imitable() and has_its_chunks and self._suits_pillow(self._layout)):
            return None
        plain, optimised = (rule in self._rules for rule in _PILLOW_RULES)
        candidates = [Pillow(level) for level in deflate.hinted_levels(first.body)] if plain else []
        if optimised:
            candidates.append(Pillow(9, optimises=True))
        return next((one for one in candidates if one.begins_with(first, self._layout, self._pixels)), None)

    @cached_property
    def _search(self) -> deflate.Search:
        if not self._is_imitable():
            return deflate.Search([], [])
        stream = b"".join(chunk.body for chunk in self._image_data)
        size = self._layout.size()
        stored = deflate.Stored.of(stream, size)
        candidates = [stored] if stored else deflate.zlib_candidates(stream, size)
        return deflate.Search(candidates, [(self._layout.filtered(self._pixels, self._used), stream)])

    @cached_property
    def _rules(self) -> list[Rule]:
        """Those that choose the cover's own filters."""
        magnitudes = self._layout.magnitudes(self._pixels)
        return [rule for rule in _OTHER_RULES + _PILLOW_RULES if (filters.chosen(magnitudes, rule) == self._used).all()]

    def _is_imitable(self) -> bool:
        is_apples = any(chunk.kind == b"iDOT" for chunk in self._listed)  # and must point into its own kind of stream
        return not isinstance(self._data, Draft) and not is_apples and bool(self._rules) and self._has_even_chunks()

    def _suits_pillow(self, layout: Layout) -> bool:
        is_deep = self._listed[0].body[8] == 16
        return not layout.is_interlaced and not (is_deep and layout.pixel > 2)

    def _has_even_chunks(self) -> bool:
        first, *others = (len(chunk.body) for chunk in self._image_data)
        return first > 0 and all(size == first for size in others[:-1]) and all(size <= first for size in others)

    def _own_writer(self, compressor: deflate.Compressor | None) -> Writer | None:
        """Several rules, or chunk sizes, may fit a small cover. Those are taken that go with its compressor."""
        if compressor is None:
            return None
        first_size = len(self._image_data[0].body)
        is_zlib = isinstance(compressor, deflate.Zlib) and compressor.library is zlib
        is_whole = len(self._image_data) == 1
        looks_like_pillow = first_size == _pillow_chunk_size(self._layout) or (is_whole and not is_zlib)
        rule = next((rule for rule in self._rules if looks_like_pillow and rule in _PILLOW_RULES), self._rules[0])
        if not is_whole:
            return Writer(compressor, rule, first_size)
        if rule in _PILLOW_RULES:
            usual = _pillow_chunk_size(self._layout)
        else:
            is_imagemagick = isinstance(compressor, deflate.Zlib) and compressor.memory == 9
            usual = 32768 if is_imagemagick else 8192
        return Writer(compressor, rule, usual if first_size <= usual else _ONE_CHUNK)

    def _by_a_common_writer(self, layout: Layout, pixels: np.ndarray) -> bytes:
        """Pillow's IDAT chunks, or libpng's for what Pillow cannot write."""
        return (Pillow() if self._suits_pillow(layout) else _LIBPNG).image_data(layout, pixels)

    def _with_image_data(self, image_data: bytes) -> bytes:
        def edit(chunk: Chunk) -> bytes | None:
            if chunk.kind == b"IDAT":
                return image_data if chunk.start == self._image_data[0].start else b""
            return None if chunk.is_safe_to_copy else b""

        return chunks.edited(self._data, edit)

    def _rewritten(self, image_data: bytes) -> bytes:
        """With the chunks that say how the picture looks and what it is, but none that would name another writer."""
        kept = [
            chunk
            for kind in _CHUNK_ORDER
            for chunk in self._listed
            if chunk.kind == kind and not (kind in chunks.TEXTS and Text.of(chunk).keyword in _WRITERS_NAMES)
        ]
        not_interlaced = chunks.packed(b"IHDR", bytes(self._listed[0].body[:12]) + b"\0")
        return b"".join([chunks.SIGNATURE, not_interlaced, *map(bytes, kept), image_data, chunks.packed(b"IEND", b"")])


def _pillow_chunk_size(layout: Layout) -> int:
    return max(65536, 4 * layout.width)
