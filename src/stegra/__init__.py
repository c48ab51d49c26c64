"""Hide files and pictures in images, and measure how well they are hidden."""

from typing import TYPE_CHECKING

from stegra import research
from stegra.errors import (
    CapacityError,
    ImageError,
    IncompleteAlbumError,
    InputError,
    LimitError,
    MissingExtraError,
    NoMessageError,
    OccupiedError,
    OutputError,
    StegoError,
)
from stegra.support import lazy

if TYPE_CHECKING:
    from stegra.api.albums import album_capacity, hide_album, reveal_album
    from stegra.api.comparing import compare
    from stegra.api.hiding import hide
    from stegra.api.inspecting import Inspection, inspect
    from stegra.api.pictures import hide_image
    from stegra.api.revealing import reveal, reveal_image
    from stegra.api.weighing import capacity
    from stegra.container.payload import Secret
    from stegra.crypto.keys import Key
    from stegra.crypto.recipients import Identity, Recipient
    from stegra.research.evaluation.evaluating import evaluate
    from stegra.schemes.stego import Stego

__all__ = [
    "CapacityError",
    "Identity",
    "ImageError",
    "IncompleteAlbumError",
    "InputError",
    "Inspection",
    "Key",
    "LimitError",
    "MissingExtraError",
    "NoMessageError",
    "OccupiedError",
    "OutputError",
    "Recipient",
    "Secret",
    "Stego",
    "StegoError",
    "album_capacity",
    "capacity",
    "compare",
    "evaluate",
    "hide",
    "hide_album",
    "hide_image",
    "inspect",
    "research",
    "reveal",
    "reveal_album",
    "reveal_image",
]

__getattr__ = lazy.attributes(
    __name__,
    {
        "Identity": "crypto.recipients",
        "Key": "crypto.keys",
        "Recipient": "crypto.recipients",
        "Secret": "container.payload",
        "Stego": "schemes.stego",
        "album_capacity": "api.albums",
        "capacity": "api.weighing",
        "compare": "api.comparing",
        "evaluate": "research.evaluation.evaluating",
        "hide": "api.hiding",
        "hide_album": "api.albums",
        "hide_image": "api.pictures",
        "inspect": "api.inspecting",
        "Inspection": "api.inspecting",
        "reveal": "api.revealing",
        "reveal_album": "api.albums",
        "reveal_image": "api.revealing",
    },
)


def __dir__() -> list[str]:
    return __all__
