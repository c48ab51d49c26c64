"""A lossless WebP file as its samples. Writing it back replaces the picture's chunk alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image

from stegra.imaging.formats import pillow
from stegra.imaging.formats.bitmap import Bitmap, Draft

_DEFAULTS = [(4, 80), (4, 75), (4, 70), (4, 100)]  # effort and quality: Pillow, cwebp, libwebp's simple call, GIMP
_OTHERS = [(6, 100), (6, 80), (6, 75), (5, 80), (3, 80), (2, 80), (1, 80), (0, 80), (0, 0)]
_SMALL = 1 << 20  # pixels, up to which the others are tried too: the slowest takes minutes on a large photo


@dataclass(frozen=True)
class Chunk:
    kind: bytes
    body: bytes

    def __bytes__(self) -> bytes:
        return self.kind + len(self.body).to_bytes(4, "little") + self.body + bytes(len(self.body) % 2)


def end_of(data: bytes) -> int:
    return 8 + int.from_bytes(data[4:8], "little")


def chunks(data: bytes) -> Iterator[Chunk]:
    position = 12
    while position + 8 <= min(end_of(data), len(data)):
        length = int.from_bytes(data[position + 4 : position + 8], "little")
        yield Chunk(data[position : position + 4], data[position + 8 : position + 8 + length])
        position += 8 + length + length % 2


def edited(data: bytes, edit: Callable[[Chunk], Chunk | None]) -> bytes:
    """`edit` gives what takes a chunk's place, or None to drop it."""
    body = b"".join([b"WEBP", *(bytes(new) for chunk in chunks(data) if (new := edit(chunk)))])
    return b"RIFF" + len(body).to_bytes(4, "little") + body + data[end_of(data) :]


def is_lossless(data: bytes) -> bool:
    return any(chunk.kind == b"VP8L" for chunk in chunks(data))


def read(image: Image.Image, data: bytes) -> Bitmap:
    """`image` is the file as Pillow has identified it."""
    samples = np.asarray(pillow.load(image))
    has_alpha = image.mode == "RGBA"

    @cache
    def own_settings() -> tuple[int, int, bool]:
        """Those that give the cover's own bytes, or else Pillow's."""
        tried = _DEFAULTS + (_OTHERS if image.width * image.height <= _SMALL else [])
        settings = [(*one, exact) for one in tried for exact in ([False, True] if has_alpha else [False])]
        found = (one for one in settings if _picture_chunk(samples, *one) == _picture_chunk_of(data))
        usual = (*_DEFAULTS[0], has_alpha)
        return usual if isinstance(data, Draft) else next(found, usual)

    def write(new: np.ndarray) -> bytes:
        return edited(data, lambda chunk: _picture_chunk(new, *own_settings()) if chunk.kind == b"VP8L" else chunk)

    return Bitmap("webp", data, samples, 3, has_alpha, write)


def _picture_chunk(samples: np.ndarray, effort: int, quality: int, exact: bool) -> Chunk:
    """Unless it is to be exact, the encoder repaints what is fully transparent."""
    options = {"lossless": True, "method": effort, "quality": quality, "exact": exact}
    return _picture_chunk_of(pillow.encode(Image.fromarray(samples), "webp", **options))


def _picture_chunk_of(data: bytes) -> Chunk:
    return next(chunk for chunk in chunks(data) if chunk.kind == b"VP8L")
