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
    from stegra.api.comparison import compare
    from stegra.api.hiding import capacity, hide
    from stegra.api.pictures import hide_image
    from stegra.api.revealing import reveal, reveal_image
    from stegra.container.payload import Secret
    from stegra.crypto.keys import Key
    from stegra.research.evaluation import evaluate
    from stegra.schemes.stego import Stego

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
    "Key": "crypto.keys",
    "Secret": "container.payload",
    "Stego": "schemes.stego",
    "capacity": "api.hiding",
    "compare": "api.comparison",
    "evaluate": "research.evaluation",
    "hide": "api.hiding",
    "hide_image": "api.pictures",
    "reveal": "api.revealing",
    "reveal_image": "api.revealing",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'stegra' has no attribute {name!r}")
    return getattr(import_module(f"stegra.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
