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
    from stegra.keys import Key
    from stegra.message import capacity, hide, reveal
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
    "hide",
    "reveal",
]

# Imported on first use, so that `stegra --help` does not wait for NumPy.
_HOMES = {
    "Key": "keys",
    "Secret": "secret",
    "Stego": "stego",
    "capacity": "message",
    "hide": "message",
    "reveal": "message",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'stegra' has no attribute {name!r}")
    return getattr(import_module(f"stegra.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
