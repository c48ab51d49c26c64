"""The images in a folder."""

import os
from pathlib import Path

from stegra.errors import InputError
from stegra.imaging import names


def images_in(folder: str | os.PathLike[str]) -> list[Path]:
    """In name order, subfolders included, hidden files and folders not."""
    root = Path(folder)
    if not os.path.isdir(root):
        raise InputError(f"{root} is not a folder")
    found = [
        path
        for path in sorted(root.rglob("*"))
        if names.format_of(path) and path.is_file() and not any(p.startswith(".") for p in path.relative_to(root).parts)
    ]
    if not found:
        raise InputError(f"{root} holds no images")
    return found
