"""Add a smooth change of brightness to a file, and keep the rest of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image

from stegra.carriers.base import Carrier
from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.imaging import conversion, dct, files
from stegra.imaging.cover import Cover, CoverOptions, converted
from stegra.imaging.formats import pillow
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.formats.jpeg import Jpeg
from stegra.imaging.picture import Picture
from stegra.schemes.robust.channel import LONG_SIDE
from stegra.schemes.robust.planes import luma_of_image
from stegra.schemes.stego import RobustStego
from stegra.support.threads import parallel_map

_STRIP = 128  # rows
_COARSEST = 24  # a JPEG whose lowest frequencies have larger steps would turn blotchy
_FINE = 5  # the mean of those steps at which rounding spoils little of a tiled mark in a photo of a send's size

Change = Callable[[slice], np.ndarray]
"""Some rows -> float32 [rows, width] to add to their luma, in levels of 255."""
Rounding = Callable[[np.ndarray, int], np.ndarray]
"""A change in the carrier's steps, and its first row -> whole steps."""


@dataclass(frozen=True)
class Canvas:
    cover: Cover
    carrier: Carrier
    changed: Callable[[Change, Rounding], np.ndarray]
    """Gives the carrier's new numbers."""
    shown: Callable[[np.ndarray], Image.Image]
    """The carrier's numbers -> the picture as it is stored."""
    wet: np.ndarray | None = None
    """[height, width]: the pixels that must not change."""

    def luma(self) -> np.ndarray:
        return luma_of_image(self.shown(self.carrier.numbers))

    def stego(
        self, data: bytes, numbers: np.ndarray, frame_bytes: int, scheme: str, survives: str, detection: str
    ) -> RobustStego:
        file = self.cover.file
        rate = 8 * frame_bytes / (file.size[0] * file.size[1])
        changes = int(np.count_nonzero(numbers != self.carrier.numbers))
        notes = self.cover.notes_once_written()
        return RobustStego(
            data, file.format, "robust", rate, "pixel", changes, notes, detection, scheme=scheme, survives=survives
        )


def of_fine_steps(cover: Cover) -> Canvas:
    """For a change that is made in one pass, and so cannot make up for coarse rounding.

    In a larger photo the change lies in fewer coefficients of each block, so each is larger, and so may its step be.
    """
    file = cover.file
    if isinstance(file, Jpeg):
        enlargement = min(max(max(file.size) / LONG_SIDE, 1), 2.5)
        if file.components[0].steps[:3, :3].mean() > _FINE * enlargement:
            cover = _saved_afresh(cover)
    return of(cover)


def of(cover: Cover) -> Canvas:
    file = cover.file
    if not (file.colour_channels < 4 if isinstance(file, Bitmap) else _has_fine_luma(file)):
        cover = _saved_afresh(cover)
        file = cover.file
    if isinstance(file, Bitmap):
        pixels = Pixels(file)

        def shown(numbers: np.ndarray) -> Image.Image:
            return Picture(pixels.samples(numbers)[..., : pixels.file.colour_channels]).image()

        return Canvas(cover, pixels, partial(_onto_pixels, pixels), shown, pixels.wet_pixels())
    coefficients = Coefficients(file)

    def decoded(numbers: np.ndarray) -> Image.Image:
        return pillow.load(
            pillow.identify(file.data if numbers is coefficients.numbers else coefficients.write(numbers))
        )

    return Canvas(cover, coefficients, partial(_onto_coefficients, coefficients), decoded)


def _saved_afresh(cover: Cover) -> Cover:
    data = cover.file.data
    options = CoverOptions(cover.file.format, keep_location=True)  # it has gone already, unless it is to stay
    afresh = converted(*conversion.opened(data), files.kind_of(data), options)
    return afresh.noting(*cover.notes, "the cover was saved afresh, in a form that can take a faint change")


def _has_fine_luma(jpeg: Jpeg) -> bool:
    first = jpeg.components[0]
    is_full = all(first.across >= other.across and first.down >= other.down for other in jpeg.components)
    return jpeg.has_luma and is_full and not first.missing_bits.any() and first.steps[:2, :2].max() <= _COARSEST


def to_nearest(change: np.ndarray, top: int) -> np.ndarray:
    return np.rint(change).astype(np.int32)


def at_random(change: np.ndarray, top: int) -> np.ndarray:
    """So that a change of less than half a step is kept on average. The same draw serves every pass."""
    return np.floor(change + np.random.default_rng(top).random(change.shape, np.float32)).astype(np.int32)


def _onto_pixels(carrier: Pixels, change: Change, rounded: Rounding) -> np.ndarray:
    planes = carrier.planes.copy()
    wet = carrier.wet_pixels()

    def fill(top: int) -> None:
        rows = slice(top, top + _STRIP)
        steps = rounded(change(rows) * np.float32(carrier.high / 255), top)
        planes[rows] = np.clip(
            planes[rows] + (steps if wet is None else steps * ~wet[rows])[..., None], 0, carrier.high
        )

    parallel_map(fill, range(0, len(planes), _STRIP))
    if carrier.file.clear_colour is not None:  # a pixel must not turn into the transparent colour
        turned = (planes * carrier.scale == carrier.file.clear_colour).all(axis=2)
        planes[turned] = carrier.planes[turned]
    return planes.ravel()


def _onto_coefficients(carrier: Coefficients, change: Change, rounded: Rounding) -> np.ndarray:
    numbers = carrier.numbers.copy()
    shape = carrier.file.size[::-1]
    luma = carrier.grids(numbers)[0]
    steps = carrier.tables[0].astype(np.float32)

    def fill(top: int) -> None:
        strip = change(slice(top, top + _STRIP))
        wanted = dct.forward(dct.to_blocks(np.pad(strip, ((0, -len(strip) % 8), (0, -shape[1] % 8)), "edge"))) / steps
        wanted[np.abs(wanted) < 0.06] = 0  # a rare whole step in a high frequency would be a speck
        blocks = luma[top // 8 : (top + _STRIP) // 8]
        blocks[:] = np.clip(blocks + rounded(wanted, top), carrier.low, carrier.high)

    parallel_map(fill, range(0, shape[0], _STRIP))
    return numbers
