"""The images in a folder."""

import os
from collections.abc import Callable
from pathlib import Path

from stegra.errors import InputError
from stegra.imaging import names


def images_in(folder: str | os.PathLike[str], is_image: Callable[[Path], object] = names.format_of) -> list[Path]:
    """In name order, subfolders included, hidden files and folders not. By default, a file's name decides."""
    root = Path(folder)
    if not os.path.isdir(root):
        raise InputError(f"{root} is not a folder")
    shown = [path for path in root.rglob("*") if not any(part.startswith(".") for part in path.relative_to(root).parts)]
    found = [path for path in sorted(shown) if os.path.isfile(path) and is_image(path)]
    if not found:
        raise InputError(f"{root} holds no images")
    return found
