"""The colour samples of a lossless image."""

from functools import cached_property

import numpy as np

from stegra.carriers.base import Carrier, Domain
from stegra.imaging import dct
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.planes import Plane
from stegra.imaging.texture import TEXTURED, hill


class Pixels(Carrier):
    """`planes` [height, width, channels] are the samples as the reader sees them.

    A grey picture stored as RGB, or an 8-bit one stored in 16 bits, is folded to what it really holds. It then keeps
    that property, whose loss would give the changes away. `fold=False` uses all the room instead.
    """

    domain = Domain.PIXELS
    file: Bitmap
    low = 0
    unit = "textured sample"
    flat_share = 0.1

    def __init__(self, bitmap: Bitmap, fold: bool = True) -> None:
        self.file = bitmap
        colour = bitmap.colour
        self.scale = 1
        self.clear = _clear_pixels(bitmap)
        if self.clear is not None:  # optimisers repaint what cannot be seen
            colour = colour * ~self.clear[..., None]
        if fold and colour.shape[2] == 3 and all(_is_grey(part) for part in (colour[::16, ::16], colour)):
            colour = colour[..., :1]
        if fold and colour.dtype == np.uint16 and not (colour % 257).any():
            colour = (colour // 257).astype(np.uint8)
            self.scale = 257
        self.planes = np.ascontiguousarray(colour)
        self.numbers = self.planes.ravel()
        self.high = int(np.iinfo(colour.dtype).max)

    def replace(self, planes: np.ndarray) -> None:
        """Go on from other samples than the file's."""
        self.planes, self.numbers = planes, planes.ravel()

    @cached_property
    def hill(self) -> np.ndarray:
        return self.costs(hill(self.planes)).up.reshape(self.planes.shape)

    @property
    def changes_channels_apart(self) -> bool:
        return self.planes.shape[2] > 1

    def units(self) -> int:
        return int(np.count_nonzero(self.hill < TEXTURED))

    def nominal_units(self) -> int:
        return self.file.colour.size

    def whole_patches(self) -> np.ndarray:
        """The numbers, row by row, of the whole 8×8 blocks that have no fully transparent pixel."""
        if self.clear is None:
            return np.arange((self.planes.shape[0] // 8) * (self.planes.shape[1] // 8))
        return np.flatnonzero(~dct.to_blocks(self.clear).any(axis=(2, 3)))

    def wet_pixels(self) -> np.ndarray | None:
        """[height, width]: the transparent pixels, and those that a change could turn into the transparent colour."""
        if self.file.is_premultiplied:  # a colour may not rise above its alpha
            return self.file.alpha < np.iinfo(self.file.samples.dtype).max
        if self.file.clear_colour is None:
            return self.clear
        distance = np.abs(self.file.colour.astype(np.int32) - self.file.clear_colour)
        return (distance <= 2 * self.scale).all(axis=2)

    def wet(self) -> np.ndarray:
        pixels = self.wet_pixels()
        return np.empty(0, np.intp) if pixels is None else np.flatnonzero(pixels.repeat(self.planes.shape[2]))

    def colour(self, numbers: np.ndarray) -> np.ndarray:
        """[height, width, channels] of the image that has these numbers."""
        return numbers.reshape(self.planes.shape)

    def picture(self, channel: int) -> np.ndarray:
        """float32 [height, width]: what a change to one of `planes` moves by one."""
        return self.planes[..., channel].astype(np.float32)

    def samples(self, numbers: np.ndarray) -> np.ndarray:
        """The file's samples, given the numbers."""
        planes = self.colour(numbers)
        if planes.shape == self.file.samples.shape and self.clear is None and self.scale == 1:
            return planes
        samples = self.file.samples.copy()
        shown = True if self.clear is None else ~self.clear[..., None]
        np.copyto(samples[..., : self.file.colour.shape[2]], planes * samples.dtype.type(self.scale), where=shown)
        return samples

    def write(self, numbers: np.ndarray) -> bytes:
        return self.file.write(self.samples(numbers))

    def decoded(self, numbers: np.ndarray) -> list[list[Plane]]:
        channels = self.colour(numbers).transpose(2, 0, 1)
        return [[Plane(channel.astype(np.float32)) for channel in channels]]

    def grids(self, flat: np.ndarray) -> list[np.ndarray]:
        return [flat.reshape(self.planes.shape)]


def _is_grey(colour: np.ndarray) -> bool:
    return np.array_equal(colour[..., 0], colour[..., 1]) and np.array_equal(colour[..., 0], colour[..., 2])


def _clear_pixels(bitmap: Bitmap) -> np.ndarray | None:
    if bitmap.clear_colour is not None:
        return (bitmap.samples == bitmap.clear_colour).all(axis=2)
    return bitmap.alpha == 0 if bitmap.has_alpha else None
