"""An image argument, as the bytes of a file."""

import io
import os
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np

from stegra import limits
from stegra.errors import ImageError

if TYPE_CHECKING:
    from PIL import Image

ImageSource: TypeAlias = Union[str, "os.PathLike[str]", bytes, bytearray, memoryview, "Image.Image", np.ndarray]


def file_bytes(source: ImageSource) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        return _read(source)
    from stegra.imaging.formats import pillow

    if isinstance(source, np.ndarray):
        return pillow.encode(pillow.from_array(source), "png")
    if not hasattr(source, "getexif"):
        raise TypeError(f"an image is a path, bytes, a PIL image or a NumPy array, not {type(source).__name__}")
    original = _unedited_file(source)
    if original is not None:
        return original
    if source.format == "JPEG":  # a JPEG stays a JPEG
        return pillow.encode(source, "jpeg", quality="keep", subsampling="keep")
    return pillow.encode(source if source.mode in ("P", "I;16") else pillow.plain(source), "png")


def _read(path: "str | os.PathLike[str]") -> bytes:
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            limits.check(size, limits.IMAGE_FILE_BYTES, "the image file has {} bytes", "use a smaller image")
            return file.read(size or limits.IMAGE_FILE_BYTES)  # a pipe has no size
    except OSError as error:
        raise ImageError(f"cannot read {os.fsdecode(path)}: {error.strerror}") from None


def _unedited_file(image: "Image.Image") -> bytes | None:
    """The file that a PIL image was opened from, if it still shows the same: a JPEG's message is not in its pixels."""
    from stegra.imaging.formats import pillow

    stream, name = getattr(image, "fp", None), getattr(image, "filename", "")
    try:
        data = stream.getvalue() if isinstance(stream, io.BytesIO) else _read(name)
        opened = pillow.load(pillow.identify(data))
    except ImageError:
        return None
    same = (opened.mode, opened.size, opened.info) == (pillow.load(image).mode, image.size, image.info)
    return data if same and opened.tobytes() == image.tobytes() else None
