"""BMP, PGM and PPM files as their samples. Writing one back changes the samples where they lie, and no other byte."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from stegra.errors import ImageError
from stegra.imaging.formats.bitmap import Bitmap


@dataclass(frozen=True)
class _Layout:
    start: int
    letters: str
    """The channels in the file's order, with X for an unused byte."""
    stored: np.dtype
    stride: int = 0
    is_bottom_up: bool = False


def is_supported(image: Image.Image, data: bytes) -> bool:
    return _layout(image, data) is not None


def read(image: Image.Image, data: bytes) -> Bitmap:
    """`image` is the file as Pillow has identified it."""
    layout = _layout(image, data)
    assert layout
    width, height = image.size
    pixel = len(layout.letters) * layout.stored.itemsize
    stride = layout.stride or width * pixel
    if len(data) < layout.start + (height - 1) * stride + width * pixel:
        raise ImageError(f"the {image.format} file is damaged: it is cut short", "use an intact copy")
    channels = [layout.letters.index(letter) for letter in "LRGBA" if letter in layout.letters]

    def view(buffer: bytes | bytearray) -> np.ndarray:
        shape = (height, width, len(layout.letters))
        rows = np.ndarray(shape, layout.stored, buffer, layout.start, (stride, pixel, layout.stored.itemsize))
        return rows[::-1] if layout.is_bottom_up else rows

    def write(samples: np.ndarray) -> bytes:
        file = bytearray(data)
        view(file)[..., channels] = samples
        return bytes(file)

    samples = np.ascontiguousarray(view(data)[..., channels], layout.stored.newbyteorder("="))
    has_alpha = "A" in layout.letters
    colour_channels = len(channels) - 1 if has_alpha else len(channels)
    return Bitmap(str(image.format).lower(), data, samples, colour_channels, has_alpha, write)


def _layout(image: Image.Image, data: bytes) -> _Layout | None:
    """From what Pillow has read in the header."""
    codec, _, start, arguments = image.tile[0]  # type: ignore[attr-defined]
    raw_mode = arguments if isinstance(arguments, str) else arguments[0]
    if image.format == "BMP":
        is_bytes = set(raw_mode) <= set("RGBAXL") and image.width * len(raw_mode) <= arguments[1]
        return (
            _Layout(start, raw_mode, np.dtype("u1"), arguments[1], arguments[2] < 0)
            if codec == "raw" and is_bytes
            else None
        )
    if not data.startswith((b"P5", b"P6")):
        return None
    letters = "L" if data.startswith(b"P5") else "RGB"
    if raw_mode == "I;16B" or (codec == "ppm" and arguments[1] == 65535):
        return _Layout(start, letters, np.dtype(">u2"))
    return _Layout(start, letters, np.dtype("u1")) if codec == "raw" else None
