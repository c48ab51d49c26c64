"""Add a smooth change of brightness to a file, and keep the rest of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.imaging import dct
from stegra.imaging.cover import Cover, read
from stegra.imaging.formats import pillow
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.formats.jpeg import Jpeg
from stegra.schemes.robust.spectrum import synthesise
from stegra.support.threads import parallel_map

_STRIP = 128  # rows
_COARSEST = 24  # a JPEG whose lowest frequencies have larger steps would turn blotchy


@dataclass(frozen=True)
class Canvas:
    original: bytes
    write: Callable[[np.ndarray], tuple[bytes, int]]
    """A change of spectrum -> the file, and how many of its numbers differ."""
    wet: np.ndarray | None
    notes: tuple[str, ...]


def of(cover: Cover) -> Canvas:
    file, notes, image = cover.file, cover.notes, pillow.identify(cover.file.data)
    if image.mode == "CMYK" or (isinstance(file, Jpeg) and not _has_fine_luma(file, image.info.get("adobe_transform"))):
        data = pillow.encode(pillow.plain(image), "jpeg" if isinstance(file, Jpeg) else file.format)
        file, notes = (
            read(data, file.format),
            (*notes, "the cover was saved afresh, in a form that can take a faint change"),
        )
    if isinstance(file, Bitmap):
        pixels = Pixels(file)
        return Canvas(file.data, lambda change: _onto_pixels(pixels, change), pixels.wet_pixels(), notes)
    coefficients = Coefficients(file)
    return Canvas(file.data, lambda change: _onto_coefficients(coefficients, change), None, notes)


def _has_fine_luma(jpeg: Jpeg, transform: int | None) -> bool:
    first = jpeg.components[0]
    is_rgb = len(jpeg.components) > 1 and (transform == 0 or first.name == ord("R"))
    is_full = all(first.across >= other.across and first.down >= other.down for other in jpeg.components)
    return (
        is_full
        and not is_rgb
        and not first.missing_bits.any()
        and first.steps.min() > 0
        and first.steps[:2, :2].max() <= _COARSEST
    )


def _rounded(change: np.ndarray, top: int) -> np.ndarray:
    """At random, so that a change of less than half a step is kept on average. The same draw serves every pass."""
    return np.floor(change + np.random.default_rng(top).random(change.shape, np.float32)).astype(np.int32)


def _onto_pixels(carrier: Pixels, change: np.ndarray) -> tuple[bytes, int]:
    planes, wet = carrier.planes.copy(), carrier.wet_pixels()

    def fill(top: int) -> None:
        rows = slice(top, top + _STRIP)
        steps = _rounded(synthesise(change, planes.shape, rows) * np.float32(carrier.high / 255), top)
        planes[rows] = np.clip(
            planes[rows] + (steps if wet is None else steps * ~wet[rows])[..., None], 0, carrier.high
        )

    parallel_map(fill, range(0, len(planes), _STRIP))
    if carrier.bitmap.clear_colour is not None:  # a pixel must not turn into the transparent colour
        turned = (planes * carrier.scale == carrier.bitmap.clear_colour).all(axis=2)
        planes[turned] = carrier.planes[turned]
    return carrier.write(planes), int(np.count_nonzero(planes != carrier.planes))


def _onto_coefficients(carrier: Coefficients, change: np.ndarray) -> tuple[bytes, int]:
    numbers, shape = carrier.numbers.copy(), carrier.jpeg.size[::-1]
    luma, steps = carrier.grids(numbers)[0], carrier.jpeg.components[0].steps.astype(np.float32)

    def fill(top: int) -> None:
        strip = synthesise(change, shape, slice(top, top + _STRIP))
        wanted = dct.forward(dct.to_blocks(np.pad(strip, ((0, -len(strip) % 8), (0, -shape[1] % 8)), "edge"))) / steps
        wanted[np.abs(wanted) < 0.06] = 0  # a rare whole step in a high frequency would be a speck
        blocks = luma[top // 8 : (top + _STRIP) // 8]
        blocks[:] = np.clip(blocks + _rounded(wanted, top), carrier.low, carrier.high)

    parallel_map(fill, range(0, shape[0], _STRIP))
    return carrier.write(numbers), int(np.count_nonzero(numbers != carrier.numbers))
