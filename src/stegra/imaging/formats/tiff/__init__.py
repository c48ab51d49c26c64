"""A TIFF file as its samples. Writing it back replaces the strips or tiles, and moves the rest without changing it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import numpy as np

from stegra import limits
from stegra.errors import ImageError
from stegra.imaging.formats import ifd
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.formats.tiff import compression
from stegra.imaging.formats.tiff.compression import damaged
from stegra.support.threads import parallel_map

_POINTERS = (ifd.STRIP_OFFSETS, ifd.TILE_OFFSETS, ifd.FREE_OFFSETS, ifd.THUMBNAIL_OFFSET, *ifd.SUB_DIRECTORIES)
_WHITE_IS_ZERO = 0
_COLOUR_CHANNELS = {_WHITE_IS_ZERO: 1, 1: 1, 2: 3, 5: 4}  # by photometric interpretation
_PREMULTIPLIED_ALPHA, _STRAIGHT_ALPHA = 1, 2
_MOST_CHANNELS = 8


@dataclass(frozen=True)
class _Strip:
    """Or a tile, which may reach past the picture's edge."""

    where: tuple[slice, slice, slice]
    start: int
    end: int


class _Tiff:
    def __init__(self, data: bytes, as_is: bool = False) -> None:
        self.data, self._as_is = data, as_is
        self._ifds = ifd.Ifds(data)
        self._directory = self._ifds.first()
        self._scheme = self._number(ifd.COMPRESSION, compression.NONE)
        self._is_tiled = self._directory.get(ifd.TILE_OFFSETS) is not None
        self._places = ifd.TILES if self._is_tiled else ifd.STRIPS
        takes_predictor = self._scheme not in (compression.NONE, compression.PACKBITS)
        self._is_predicted = takes_predictor and self._number(ifd.PREDICTOR, 1) == 2

    def is_supported(self) -> bool:
        colour_channels = _COLOUR_CHANNELS.get(self._number(ifd.PHOTOMETRIC, -1))
        return (
            set(self._numbers(ifd.BITS)) in ({8}, {16})
            and set(self._numbers(ifd.SAMPLE_FORMAT)) <= {1}
            and colour_channels is not None
            and colour_channels <= self._number(ifd.CHANNELS, 1) <= _MOST_CHANNELS
            and self._scheme in compression.SUPPORTED
            and self._number(ifd.FILL_ORDER, 1) == 1
            and self._number(ifd.PREDICTOR, 1) in (1, 2)
        )

    def bitmap(self) -> Bitmap:
        extra = self._number(ifd.EXTRA_SAMPLES, _STRAIGHT_ALPHA)
        colour_channels = _COLOUR_CHANNELS[self._number(ifd.PHOTOMETRIC, -1)]
        samples = self._as_shown(self._padded[: self._number(ifd.HEIGHT, 0), : self._number(ifd.WIDTH, 0)])
        has_alpha = samples.shape[2] > colour_channels and extra in (_PREMULTIPLIED_ALPHA, _STRAIGHT_ALPHA)
        is_premultiplied = has_alpha and extra == _PREMULTIPLIED_ALPHA
        return Bitmap(
            "tiff", self.data, samples, colour_channels, has_alpha, self.write, self.notes, None, is_premultiplied
        )

    def write(self, samples: np.ndarray) -> bytes:
        padded = self._padded.copy()
        padded[: len(samples), : samples.shape[1]] = self._as_shown(samples)
        if self._compress:
            return self._with_streams(self._compress(self._stored(padded, self._is_predicted)), {})
        streams = compression.usual(compression.NONE)(self._stored(padded, predicted=False))
        return self._with_streams(streams, {ifd.COMPRESSION: compression.NONE, ifd.PREDICTOR: 1})

    def notes(self) -> tuple[str, ...]:
        if self._compress:
            return ()
        return ("the program that compressed the cover cannot be imitated, so the TIFF was left uncompressed",)

    @cached_property
    def _compress(self) -> compression.Compress | None:
        streams = [self.data[strip.start : strip.end] for strip in self._strips]
        found = compression.imitated(self._scheme, self._stored(self._padded, self._is_predicted), streams)
        return found or (compression.usual(self._scheme) if self._as_is else None)

    @cached_property
    def _strips(self) -> list[_Strip]:
        width, height = self._number(ifd.WIDTH, 0), self._number(ifd.HEIGHT, 0)
        channels = self._number(ifd.CHANNELS, 1)
        across = self._number(ifd.TILE_WIDTH, 0) if self._is_tiled else width
        down = self._number(ifd.TILE_HEIGHT, 0) if self._is_tiled else min(self._number(ifd.STRIP_ROWS, height), height)
        deep = 1 if self._number(ifd.PLANAR, 1) == 2 else channels
        if not width * height * across * down:
            raise damaged("its size is missing")
        grid = (range(0, channels, deep), range(0, height, down), range(0, width, across))
        limits.check_dimensions(len(grid[2]) * across, len(grid[1]) * down if self._is_tiled else height)
        starts, lengths = map(self._numbers, self._places)
        if not len(starts) == len(lengths) == len(grid[0]) * len(grid[1]) * len(grid[2]):
            raise damaged("its picture data is missing")
        strips = []
        for (channel, top, left), start, length in zip(product(*grid), starts, lengths, strict=True):
            bottom = top + down if self._is_tiled else min(top + down, height)
            strips.append(
                _Strip(np.s_[top:bottom, left : left + across, channel : channel + deep], start, start + length)
            )
        return strips

    @cached_property
    def _padded(self) -> np.ndarray:
        """The samples as they are stored, with whatever fills the tiles past the edge."""
        stored = np.dtype(f"{self._ifds.order}u{self._number(ifd.BITS, 8) // 8}")
        padded = np.empty([part.stop for part in self._strips[-1].where], stored.newbyteorder("="))

        def fill(strip: _Strip) -> None:
            target = padded[strip.where]
            shape = (len(target), target[0].nbytes)
            values = compression.decompressed(self.data[strip.start : strip.end], self._scheme, shape)
            values = values.view(stored).reshape(target.shape)
            target[:] = values.cumsum(axis=1, dtype=padded.dtype) if self._is_predicted else values

        parallel_map(fill, self._strips)
        return padded

    def _stored(self, padded: np.ndarray, predicted: bool) -> list[np.ndarray]:
        """Each strip as uint8 [rows, bytes], ready to compress."""
        strips = []
        for strip in self._strips:
            values = padded[strip.where]
            if predicted:
                values = np.diff(values, axis=1, prepend=values.dtype.type(0))
            in_order = np.ascontiguousarray(values, values.dtype.newbyteorder(self._ifds.order))
            strips.append(in_order.view(np.uint8).reshape(len(values), -1))
        return strips

    def _as_shown(self, samples: np.ndarray) -> np.ndarray:
        """With black as 0. This is its own inverse."""
        if self._number(ifd.PHOTOMETRIC, -1) != _WHITE_IS_ZERO:
            return samples
        return np.dstack([~samples[..., :1], samples[..., 1:]])

    def _with_streams(self, streams: list[bytes], changed_fields: dict[int, int]) -> bytes:
        """What follows a strip moves with it, and stays on an even offset if it was on one."""
        order = sorted(range(len(streams)), key=lambda index: self._strips[index].start)
        strips = [self._strips[index] for index in order]
        if any(first.end > second.start for first, second in pairwise(strips)):
            raise ImageError("the TIFF's strips overlap", "save it again, or as a PNG")
        ends, replacements = [], []
        shifts = [0]
        for strip, index, following in zip(strips, order, [*strips[1:], None], strict=True):
            end, stream = strip.end, streams[index]
            if end < len(self.data) and (following is None or following.start > end):
                if end % 2 == 1 and self.data[end] == 0 and self._directory.start != end:  # a byte of padding
                    end += 1
                stream += bytes((shifts[-1] + len(stream) - (end - strip.start)) % 2)
            ends.append(end)
            replacements.append(stream)
            shifts.append(shifts[-1] + len(stream) - (end - strip.start))
        file = self._relocated(np.array(ends), np.array(shifts), changed_fields, [len(stream) for stream in streams])
        pieces = [file[: strips[0].start]]
        for stream, end, following in zip(replacements, ends, [*strips[1:], None], strict=True):
            pieces += [stream, file[end : following.start if following else None]]
        return b"".join(pieces)

    def _relocated(self, ends: np.ndarray, shifts: np.ndarray, changed: dict[int, int], lengths: list[int]) -> bytes:
        """The old file with the new offsets. What lies at or past `ends[i]` moves by `shifts[i + 1]`."""
        file = bytearray(self.data)
        new = ifd.Ifds(file)
        offsets = [new.offset_at(new.offset_size)]
        for directory in self._ifds.directories():
            offsets += [new.numbers(directory, tag) for tag in _POINTERS]
            offsets += [
                new.offset_at(one.entry.stop - new.offset_size) for one in directory.fields if not one.is_inline
            ]
            if directory.link + new.offset_size <= len(file):
                offsets.append(new.offset_at(directory.link))
        moved = [old.astype(np.int64) + shifts[np.searchsorted(ends, old, side="right")] for old in offsets]
        for target, values in [
            *zip(offsets, moved, strict=True),
            (new.numbers(self._directory, self._places[1]), lengths),
        ]:
            if np.max(values, initial=0) > np.iinfo(target.dtype).max:
                raise ImageError("the TIFF has no room for its new strips", "save it as a PNG")
            target[:] = values
        for tag, value in changed.items():
            new.numbers(self._directory, tag)[:] = value
        return bytes(file)

    def _numbers(self, tag: int) -> list[int]:
        return self._ifds.numbers(self._directory, tag).tolist()

    def _number(self, tag: int, default: int) -> int:
        return next(iter(self._numbers(tag)), default)


def is_supported(data: bytes) -> bool:
    """Whether it holds 8- or 16-bit grey, RGB or CMYK, compressed without loss."""
    try:
        return _Tiff(data).is_supported()
    except ifd.MalformedError:
        return False


def has_pages(data: bytes) -> bool:
    ifds = ifd.Ifds(data)
    link = ifds.first().link
    return link + ifds.offset_size <= len(data) and bool(ifds.offset_at(link)[0])


def profile(data: bytes) -> bytes:
    field = ifd.Ifds(data).first().get(ifd.ICC_PROFILE)
    return data[field.value] if field else b""


def read(data: bytes, as_is: bool = False) -> Bitmap:
    """The first page of a file that `is_supported`."""
    return _Tiff(data, as_is).bitmap()
