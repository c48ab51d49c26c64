"""A PNG file as its samples."""

import struct
from collections.abc import Iterable

import numpy as np
from zlib_ng import zlib_ng

from stegra import limits
from stegra.errors import ImageError
from stegra.imaging.formats.bitmap import Bitmap, Draft
from stegra.imaging.formats.png import chunks
from stegra.imaging.formats.png.chunks import SIGNATURE, Chunk, damaged
from stegra.imaging.formats.png.filters import Layout
from stegra.imaging.formats.png.writers import Imitation

_HEADER = struct.Struct(">IIBBBBB")
_PALETTE = 3
_CHANNELS = {0: 1, 4: 2, 2: 3, 6: 4}  # by colour type


def has_palette(data: bytes) -> bool:
    return data.startswith(SIGNATURE) and data[25:26] == bytes([_PALETTE])


def read(data: bytes, as_is: bool = False) -> Bitmap:
    listed = list(chunks.chunks(data))
    layout, channels = _layout(listed)
    passes = layout.split(_inflated(listed, layout.size()))
    pixels = layout.unfiltered(passes)
    stored = np.dtype(f">u{layout.pixel // channels}")
    imitation = Imitation(data, listed, layout, pixels, np.concatenate([rows[:, 0] for rows in passes]), as_is)
    has_alpha = channels % 2 == 0
    clear = next((chunk.body for chunk in listed if chunk.kind == b"tRNS" and len(chunk.body) == 2 * channels), None)
    return Bitmap(
        "png",
        data,
        pixels.view(stored).astype(stored.newbyteorder("="), copy=False),
        channels - 1 if has_alpha else channels,
        has_alpha,
        write=lambda samples: imitation.write(np.ascontiguousarray(samples, stored).view(np.uint8)),
        notes=imitation.notes,
        clear_colour=struct.unpack(f">{channels}H", clear) if clear and not has_alpha else None,
    )


def draft(samples: np.ndarray, other_chunks: Iterable[bytes] = ()) -> Draft:
    """Of uint8 or uint16 [height, width, 1 to 4 channels], uncompressed."""
    height, width, channels = samples.shape
    colour_type = next(kind for kind, count in _CHANNELS.items() if count == channels)
    header = _HEADER.pack(width, height, 8 * samples.itemsize, colour_type, 0, 0, 0)
    stored = np.ascontiguousarray(samples, samples.dtype.newbyteorder(">")).view(np.uint8).reshape(height, -1)
    stream = zlib_ng.compress(np.pad(stored, ((0, 0), (1, 0))).data, 0)
    image_data = [chunks.packed(b"IDAT", stream[start : start + (1 << 30)]) for start in range(0, len(stream), 1 << 30)]
    parts = [SIGNATURE, chunks.packed(b"IHDR", header), *other_chunks, *image_data, chunks.packed(b"IEND", b"")]
    return Draft(b"".join(parts))


def _layout(listed: list[Chunk]) -> tuple[Layout, int]:
    """With the number of channels."""
    if not listed or listed[0].kind != b"IHDR" or len(listed[0].body) != _HEADER.size:
        raise damaged("it has no header")
    width, height, depth, colour_type, _, _, interlacing = _HEADER.unpack(listed[0].body)
    limits.check_dimensions(width, height)
    if any(chunk.kind == b"acTL" for chunk in listed):
        raise ImageError("the PNG is an animation", "save one frame as a still image")
    if colour_type == 0 and depth in (1, 2, 4):
        raise ImageError(
            f"the PNG has only {1 << depth} grey levels, so any change would show", "use a photo with 8 bits a sample"
        )
    if colour_type not in _CHANNELS or depth not in (8, 16) or not width * height or interlacing > 1:
        raise damaged("its header is invalid")
    channels = _CHANNELS[colour_type]
    return Layout(height, width, channels * depth // 8, interlacing == 1), channels


def _inflated(listed: list[Chunk], size: int) -> np.ndarray:
    image_data = [chunk for chunk in listed if chunk.kind == b"IDAT"]
    if not image_data or image_data[-1].end - image_data[0].start != sum(one.end - one.start for one in image_data):
        raise damaged("its picture data is missing or scattered")
    try:
        rows = zlib_ng.decompressobj().decompress(b"".join(chunk.body for chunk in image_data), size)
    except zlib_ng.error:  # type: ignore[misc]  # its stubs declare an instance
        raise damaged("its picture data is corrupt") from None
    if len(rows) < size:
        raise damaged("its picture data is cut short")
    return np.frombuffer(rows, np.uint8)
