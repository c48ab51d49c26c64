"""One piece of work for each of many images. A bad image does not stop the rest."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from stegra.errors import OutputError, StegoError
from stegra.imaging.source import ImageSource, file_bytes
from stegra.support.processes import Run

Result = TypeVar("Result")
Row = dict[str, Any]


def each(
    run: Run, work: Callable[[bytes], Result], images: Sequence[ImageSource]
) -> Iterator[tuple[int, Result | StegoError]]:
    """Each image's place and its result, in the order in which they finish."""
    return each_its_own(run, dict.fromkeys(range(len(images)), work), images)


def each_its_own(
    run: Run, works: Mapping[int, Callable[[bytes], Result]], images: Sequence[ImageSource]
) -> Iterator[tuple[int, Result | StegoError]]:
    """Workers get the files' bytes and give results back, so only this process touches the disk."""
    items = ((place, work, attempt(file_bytes, images[place])) for place, work in works.items())
    return run(_numbered, items, len(works))


def attempt(function: Callable[[Any], Result], given: Any) -> Result | StegoError:
    """A failure is passed along as a value."""
    try:
        return given if isinstance(given, StegoError) else function(given)
    except StegoError as error:
        return error
    except MemoryError:
        return StegoError("out of memory")


def failure(error: StegoError) -> Row:
    return {"error": str(error), "hint": error.hint}


def apart_from(out: Path, folder: Path, images: list[Path]) -> list[Path]:
    """The images of a folder, without those that an earlier run has put in `out`."""
    real_folder, real_out = Path(os.path.realpath(folder)), Path(os.path.realpath(out))
    if real_out == real_folder:
        raise OutputError(f"the results would land among the images of {folder}", "name another folder with -o")
    is_inside = real_out.is_relative_to(real_folder)
    return [path for path in images if not (is_inside and path.resolve().is_relative_to(real_out))]


def _numbered(item: tuple[int, Callable[[bytes], Result], bytes | StegoError]) -> tuple[int, Result | StegoError]:
    place, work, data = item
    return place, attempt(work, data)
