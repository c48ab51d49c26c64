"""The quantised coefficients of a JPEG."""

from typing import TYPE_CHECKING

import numpy as np

from stegra.carriers.base import Carrier
from stegra.imaging import dct
from stegra.imaging.formats.jpeg import Jpeg
from stegra.imaging.formats.jpeg.structure import ZIGZAG

if TYPE_CHECKING:
    from PIL import Image


class Coefficients(Carrier):
    low, high = -1023, 1023
    unit = "non-zero AC coefficient"

    def __init__(self, jpeg: Jpeg, original: "Image.Image | None" = None) -> None:
        self.jpeg, self.original = jpeg, original
        self.numbers = jpeg.coefficients

    def components(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each component's coefficients [rows, columns, 8, 8] and quantisation steps [8, 8]."""
        return list(zip(self.jpeg.planes(self.numbers), (c.steps for c in self.jpeg.components), strict=True))

    def units(self) -> int:
        return int(np.count_nonzero(self.numbers) - np.count_nonzero(self.numbers[::64]))

    def wet(self) -> np.ndarray:
        positions, first = [np.empty(0, np.intp)], 0
        for index, component in enumerate(self.jpeg.components):
            starts = 64 * (first + np.arange(component.rows * component.columns)).reshape(component.rows, -1)
            # The file has no room for the low bits that an unfinished progression never sent.
            positions.append((starts[..., None] + ZIGZAG[component.missing_bits != 0]).ravel())
            # Encoders copy the DC of the last block that shows into the padding; a mismatch would be a fingerprint.
            if self.jpeg.is_padded(index):
                positions += [starts[-1], starts[:, -1]]
            first += starts.size
        return np.concatenate(positions)

    def write(self, numbers: np.ndarray) -> bytes:
        return self.jpeg.write(numbers)

    def grids(self, flat: np.ndarray) -> list[np.ndarray]:
        return self.jpeg.planes(flat)

    def raster(self) -> np.ndarray:
        return np.tile(np.isin(np.arange(64), dct.MIDDLE_BAND), len(self.numbers) // 64)
