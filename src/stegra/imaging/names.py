"""Formats by file name."""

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
_READ_ONLY = {"heif": (".heic", ".heif"), "avif": (".avif",), "gif": (".gif",)}


def format_of(path: str | os.PathLike[str]) -> str | None:
    """The format that a name stands for, if stegra can read it."""
    suffix = PurePath(path).suffix.lower()
    return next((format for format, suffixes in (SUFFIXES | _READ_ONLY).items() if suffix in suffixes), None)


def suffix_of(format: str) -> str:
    return (SUFFIXES | _READ_ONLY)[format][0]


def for_output(path: str | os.PathLike[str]) -> str | None:
    """The format that a stego image's name asks for, if it asks for one."""
    format = format_of(path)
    suffix = PurePath(path).suffix.lower()
    if format in _READ_ONLY or suffix in (".jxl", ".jp2"):
        raise OutputError(
            f"a {suffix} file cannot carry a message", "name the output .jpg, or .png for a lossless cover"
        )
    return format
