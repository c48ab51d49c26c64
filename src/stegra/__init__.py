"""Hide files and pictures in images, and measure how well they are hidden."""

from importlib import import_module
from typing import TYPE_CHECKING

from stegra.errors import (
    CapacityError,
    ImageError,
    InputError,
    LimitError,
    MissingExtraError,
    NoMessageError,
    OutputError,
    StegoError,
)

if TYPE_CHECKING:
    from stegra.analysis.comparison import compare
    from stegra.evaluation import evaluate
    from stegra.hiding import capacity, hide
    from stegra.keys import Key
    from stegra.pictures import hide_image
    from stegra.reading import reveal, reveal_image
    from stegra.secret import Secret
    from stegra.stego import Stego

__all__ = [
    "CapacityError",
    "ImageError",
    "InputError",
    "Key",
    "LimitError",
    "MissingExtraError",
    "NoMessageError",
    "OutputError",
    "Secret",
    "Stego",
    "StegoError",
    "capacity",
    "compare",
    "evaluate",
    "hide",
    "hide_image",
    "reveal",
    "reveal_image",
]

# Imported on first use, so that `stegra --help` does not wait for NumPy.
_HOMES = {
    "Key": "keys",
    "Secret": "secret",
    "Stego": "stego",
    "capacity": "hiding",
    "compare": "analysis.comparison",
    "evaluate": "evaluation",
    "hide": "hiding",
    "hide_image": "pictures",
    "reveal": "reading",
    "reveal_image": "reading",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'stegra' has no attribute {name!r}")
    return getattr(import_module(f"stegra.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
