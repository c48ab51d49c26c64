"""An image as a viewer shows it."""

import numpy as np

from stegra.imaging.formats import pillow, png
from stegra.imaging.source import ImageSource, file_bytes


def visible(source: ImageSource) -> np.ndarray:
    """Upright grey or RGB [height, width, 1 or 3] on 0–255, without alpha: uint8, or float32 for 16-bit files."""
    data = file_bytes(source)
    image = pillow.identify(data)
    if data.startswith(png.SIGNATURE) and data[24] == 16 and pillow.orientation(image) == 1:
        return png.read(data).colour / np.float32(257)  # Pillow would drop the low byte
    image = pillow.upright(image)
    if image.mode.startswith("I"):
        return np.atleast_3d(np.asarray(image, np.float32) / 257)
    image = pillow.plain(image)
    return np.atleast_3d(np.asarray(image.convert(image.mode.removesuffix("A"))))
