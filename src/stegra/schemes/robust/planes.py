"""A picture's luma, and the few filters that both schemes apply to it."""

import numpy as np
from PIL import Image

from stegra.imaging import files
from stegra.imaging.formats import pillow
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.sizes import Size, scaled


def luma_of(data: bytes | Bitmap, least: Size | None = None) -> np.ndarray:
    """uint8 [height, width], of the samples as they are stored, whatever their colour space.

    Given the `least` long and short sides that will do, a JPEG may be decoded more quickly, at a smaller size.
    """
    if isinstance(data, Bitmap) or not data.startswith(files.JPEG_SIGNATURE):
        return _luma_as_viewed(data)
    image = pillow.identify(data)
    if image.mode == "CMYK":
        return _luma_as_viewed(data)
    if least is None:
        return luma_of_image(pillow.load(image))
    factor = min(max(least[0] / max(image.size), least[1] / min(image.size)), 1)
    _, whole = image.draft("L", scaled(image.size, factor)) or (None, None)
    return luma_of_image(pillow.load(image).resize(image.size, Image.Resampling.BICUBIC, whole))


def _luma_as_viewed(data: bytes | Bitmap) -> np.ndarray:
    from stegra.imaging import view

    if isinstance(data, Bitmap) and data.colour_channels < 4:  # inks need the file's profile
        return luma_of_image(view.of_bitmap(data).image())
    return luma_of_image(view.as_stored(data.data if isinstance(data, Bitmap) else data, with_profile=False).image())


def luma_of_image(image: Image.Image) -> np.ndarray:
    return np.asarray(image.convert("L"))


def size_of(plane: np.ndarray) -> Size:
    return plane.shape[1], plane.shape[0]


def fitted(size: Size, long_side: int) -> Size:
    """No larger than it is."""
    return scaled(size, min(long_side / max(size), 1))


def resized(plane: np.ndarray, size: Size) -> np.ndarray:
    """float32, from uint8 or float32."""
    return np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.LANCZOS, reducing_gap=2), np.float32)


def enlarged_rows(plane: np.ndarray, size: Size, rows: slice) -> np.ndarray:
    """Some rows of a float32 plane, as it is at a size that may be too large to make at once."""
    top, bottom, _ = rows.indices(size[1])
    height, width = plane.shape
    box = (0, top * height / size[1], width, bottom * height / size[1])
    return np.asarray(Image.fromarray(plane).resize((size[0], bottom - top), Image.Resampling.LANCZOS, box))


def smoothed(plane: np.ndarray, passes: int = 1) -> np.ndarray:
    """By the binomial filter (1, 2, 1) / 4 along both axes: about a Gaussian of variance `passes` / 2."""
    for _ in range(passes):
        padded = np.pad(plane, 1, "edge")
        rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
        plane = (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16
    return plane


def eroded(plane: np.ndarray, radius: int = 1) -> np.ndarray:
    """The least value within `radius` along both axes."""
    for _ in range(radius):
        padded = np.pad(plane, 1, "edge")
        rows = np.minimum(np.minimum(padded[:-2], padded[1:-1]), padded[2:])
        plane = np.minimum(np.minimum(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])
    return plane


def local_mean(plane: np.ndarray, reach: int) -> np.ndarray:
    """A smooth average over about `reach` samples each way."""
    coarse = Image.fromarray(plane).resize(scaled(size_of(plane), 1 / reach), Image.Resampling.BILINEAR)
    return np.asarray(coarse.resize(size_of(plane), Image.Resampling.BILINEAR))
