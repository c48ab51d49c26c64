"""Formats by content and by file name."""

import os
from pathlib import PurePath

from stegra.errors import OutputError

SUFFIXES = {
    "jpeg": (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    "png": (".png",),
    "bmp": (".bmp",),
    "tiff": (".tif", ".tiff"),
    "ppm": (".pnm", ".pgm", ".ppm"),
    "webp": (".webp",),
}
READ_ONLY_SUFFIXES = (".heic", ".heif", ".avif", ".gif")


def is_image_name(path: PurePath) -> bool:
    return any(path.suffix.lower() in suffixes for suffixes in (*SUFFIXES.values(), READ_ONLY_SUFFIXES))


def for_output(path: str | os.PathLike[str]) -> str | None:
    """The format that an output's name asks for, if it asks for one."""
    suffix = PurePath(path).suffix.lower()
    if suffix in (*READ_ONLY_SUFFIXES, ".jxl", ".jp2"):
        raise OutputError(
            f"a {suffix} file cannot carry a message", "name the output .jpg, or .png for a lossless cover"
        )
    return next((format for format, suffixes in SUFFIXES.items() if suffix in suffixes), None)
