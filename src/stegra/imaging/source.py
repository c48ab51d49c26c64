"""An image argument, as the bytes of a file."""

import io
import os
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np

from stegra import limits
from stegra.errors import ImageError
from stegra.imaging.formats import png

if TYPE_CHECKING:
    from PIL import Image

ImageSource: TypeAlias = Union[str, "os.PathLike[str]", bytes, bytearray, memoryview, "Image.Image", np.ndarray]


def file_bytes(source: ImageSource) -> bytes:
    if isinstance(source, bytes):
        return source
    if isinstance(source, bytearray | memoryview):
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        return _read(source)
    if isinstance(source, np.ndarray):
        return _of_array(source)
    if not hasattr(source, "getexif"):
        raise TypeError(f"an image is a path, bytes, a PIL image or a NumPy array, not {type(source).__name__}")
    return _unedited_file(source) or _of_image(source)


def _read(path: "str | os.PathLike[str]") -> bytes:
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            limits.check(size, limits.IMAGE_FILE_BYTES, "the image file has {} bytes", "use a smaller image")
            return file.read(size or limits.IMAGE_FILE_BYTES)  # a pipe has no size
    except OSError as error:
        raise ImageError(f"cannot read {os.fsdecode(path)}: {error.strerror}") from None


def _of_array(array: np.ndarray) -> bytes:
    has_shape = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not array.size or not has_shape or array.dtype not in (np.uint8, np.uint16):
        raise ImageError(
            f"an array of {array.dtype} with shape {array.shape} is not an image",
            "pass uint8 or uint16, as [height, width] or [height, width, 1 to 4 channels]",
        )
    return png.draft(np.atleast_3d(array))


def _of_image(image: "Image.Image") -> bytes:
    from stegra.imaging import conversion, view
    from stegra.imaging.formats import pillow
    from stegra.imaging.metadata.tags import Tags

    if not image.width * image.height:
        raise ImageError("the image has no pixels")
    tags = Tags.of_image(pillow.load(image))
    if image.format == "JPEG":  # a JPEG stays a JPEG
        options = tags.pillow_options("jpeg") | {"icc_profile": image.info.get("icc_profile")}
        return pillow.encode(image, "jpeg", quality="keep", subsampling="keep", **options)
    return conversion.written(view.of_image(image), "png", tags)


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
    return data if same and opened.tobytes() == image.tobytes() and opened.getpalette() == image.getpalette() else None
