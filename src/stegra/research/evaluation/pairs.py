"""Covers and stego images as files: to hand to other tools, or to take from them."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from stegra.imaging import files, names
from stegra.imaging.folders import images_in
from stegra.research.evaluation.detecting import COVER, STEGO
from stegra.research.evaluation.findings import Condition
from stegra.research.evaluation.trials import Outcome
from stegra.support import filenames, output

FOLDER = "pairs"


def kept(side: str, data: bytes) -> dict[str, np.ndarray]:
    """A file, for a trial's outcome. A cover that was made here is written as its stego images are."""
    return {_array_name(side): np.frombuffer(files.finished(data), np.uint8)}


def file_in(arrays: Mapping[str, np.ndarray], side: str) -> bytes | None:
    return arrays[_array_name(side)].tobytes() if _array_name(side) in arrays else None


def without_files(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: array for name, array in arrays.items() if name not in map(_array_name, (COVER, STEGO))}


def folder_for(condition: Condition) -> str:
    """One name, which any file system takes."""
    name = condition.method if condition.rate is None else f"{condition.method}-{condition.rate:g}"
    return filenames.safe_paths([name.replace("/", "_")], "win32")[0]


def save(wanted: Mapping[tuple[str, str, str], Path], out: Path, force: bool, inputs: output.Inputs) -> None:
    """`wanted` maps a folder, an image's name and its side to the outcome that holds it."""
    for (folder, image, side), place in wanted.items():
        data = file_in(Outcome.load(place).arrays, side)
        assert data is not None
        format = files.kind_of(data).format
        path = out / FOLDER / folder / (image if names.format_of(image) == format else image + names.suffix_of(format))
        if not (os.path.isfile(path) and path.read_bytes() == data):
            output.make_folder(path.parent)
            output.check_free(path, force, inputs)
            output.write(path, data, force)


def counterparts(covers: list[Path], cover_folder: Path, stego_folder: Path) -> list[Path]:
    """Each cover's stego image: the one with its name, or else with its name but for the suffix."""
    by_stem = {path.with_suffix(""): path for path in images_in(stego_folder)}
    namesakes = [stego_folder / cover.relative_to(cover_folder) for cover in covers]
    return [path if os.path.exists(path) else by_stem.get(path.with_suffix(""), path) for path in namesakes]


def _array_name(side: str) -> str:
    return f"the {side}'s file"
