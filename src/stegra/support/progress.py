"""Progress bars."""

from contextvars import ContextVar
from typing import Any

ARE_WANTED = ContextVar("progress bars are wanted", default=True)


def bar(shown: bool = True, **options: Any) -> Any:
    """tqdm's, on a terminal alone."""
    from tqdm import tqdm

    return tqdm(disable=None if shown and ARE_WANTED.get() else True, **options)
