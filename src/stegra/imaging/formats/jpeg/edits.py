"""Replace parts of a JPEG's first image, so that the images after it are still found."""

from collections.abc import Iterable
from typing import NamedTuple

from stegra.imaging.formats.jpeg import multipicture
from stegra.imaging.formats.jpeg.structure import Segment, packed


class Edit(NamedTuple):
    start: int
    end: int
    new: bytes

    @property
    def growth(self) -> int:
        return len(self.new) - (self.end - self.start)


def with_body(segment: Segment, body: bytes) -> Edit:
    return Edit(segment.start, segment.end, packed(segment.marker, body))


def applied(data: bytes, segments: Iterable[Segment], edits: list[Edit]) -> bytes:
    if index := next(filter(multipicture.is_index, segments), None):
        growth = sum(edit.growth for edit in edits)
        growth_after_index = sum(edit.growth for edit in edits if edit.start >= index.end)
        edits = [*edits, with_body(index, multipicture.moved_index(index, growth, growth_after_index))]
    pieces = []
    position = 0
    for edit in sorted(edits):
        pieces += [data[position : edit.start], edit.new]
        position = edit.end
    return b"".join([*pieces, data[position:]])
