"""Training photos, read as they are needed so that a folder of any size will do."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image

from stegra.errors import InputError, StegoError
from stegra.imaging import view
from stegra.imaging.folders import images_in
from stegra.imaging.source import file_bytes
from stegra.research.covers import SIDE

_LONGEST = 768  # larger photos are shrunk to this
_SMALLEST_SOURCE = 10
_MOST_SOURCES = 8

Read = TypeVar("Read")


class Photos:
    def __init__(self, folder: Path, paths: list[Path] | None = None) -> None:
        self.folder = folder
        self._paths = images_in(folder) if paths is None else paths
        self._unreadable: set[Path] = set()

    def sources(self) -> list["Photos"]:
        """The photos of each subfolder, such as one camera's. Those of small subfolders stay together."""
        groups: dict[str, list[Path]] = defaultdict(list)
        for path in self._paths:
            groups[path.relative_to(self.folder).parts[0]].append(path)
        large = [paths for paths in groups.values() if len(paths) >= _SMALLEST_SOURCE]
        rest = [path for paths in groups.values() if len(paths) < _SMALLEST_SOURCE for path in paths]
        if len(large) > _MOST_SOURCES or 0 < len(rest) < _SMALLEST_SOURCE:
            return [self]
        return [Photos(self.folder, paths) for paths in (*large, rest) if paths] or [self]

    def draw(self, random: np.random.Generator) -> Image.Image:
        """A random RGB photo."""
        return self.draw_with(_read, random)

    def sample(self, most: int, random: np.random.Generator) -> Iterator[Image.Image]:
        """Distinct RGB photos: all that can be read, or so many."""
        for index in random.permutation(len(self._paths))[:most]:
            if photo := self._attempt(_read.__wrapped__, self._paths[index]):
                yield photo
        self._check_some_readable()

    def draw_with(self, read: Callable[[Path], Read], random: np.random.Generator) -> Read:
        """Unreadable files are reported once and passed over.

        They stay in the list, so that what is drawn does not depend on what this process has met before.
        """
        while True:
            self._check_some_readable()
            found = self._attempt(read, self._paths[random.integers(len(self._paths))])
            if found is not None:
                return found

    def _attempt(self, read: Callable[[Path], Read], path: Path) -> Read | None:
        if path not in self._unreadable:
            try:
                return read(path)
            except StegoError as error:
                logging.getLogger(__name__).warning("skipping %r: %s", path.name, error)
                self._unreadable.add(path)
        return None

    def _check_some_readable(self) -> None:
        if len(self._unreadable) == len(self._paths):
            raise InputError(f"{self.folder} holds no readable images")


@lru_cache(maxsize=1024)
def _read(path: Path) -> Image.Image:
    image = view.as_stored(file_bytes(path), with_profile=False).image().convert("RGB")
    image.thumbnail((_LONGEST, _LONGEST), Image.Resampling.BICUBIC, reducing_gap=None)
    return image


def grey_view(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    """A fresh cover in the DCT paper's setting: most of the photo, grey, 256 × 256, flipped and turned at random."""
    grey = np.asarray(crop(photo.convert("L").convert("F"), SIDE, Image.Resampling.BICUBIC, random))
    image = Image.fromarray(np.clip(np.rint(grey), 0, 255).astype(np.uint8))
    turn = int(random.integers(8))  # Pillow numbers the seven that change something
    return image.transpose(Image.Transpose(turn)) if turn < 7 else image


def crop(photo: Image.Image, side: int, resampling: Image.Resampling, random: np.random.Generator) -> Image.Image:
    width, height = np.array(photo.size) * random.uniform(0.8, 1, 2)
    x, y = random.random(2) * (photo.width - width, photo.height - height)
    return photo.resize((side, side), resampling, (x, y, x + width, y + height))
