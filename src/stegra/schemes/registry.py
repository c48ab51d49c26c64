"""The schemes by name, in the order in which `reveal` asks them."""

from typing import TYPE_CHECKING

from stegra.support.registry import Registry

if TYPE_CHECKING:
    from stegra.crypto.credentials import Credential
    from stegra.schemes.base import Message, Scheme

_FOR_PICTURES = {"coded": "pictures.coded:CODED", "stegot": "pictures.stegot:STEGOT"}

SCHEMES: "Registry[Scheme]" = Registry(
    "stegra.schemes",
    {"adaptive": "adaptive:ADAPTIVE", "album": "album:ALBUM", **_FOR_PICTURES, "robust": "robust:ROBUST"},
)
PICTURE_METHODS = tuple(_FOR_PICTURES)


def find(data: bytes, credential: "Credential", is_quick: bool = False) -> "tuple[Scheme, Message] | None":
    from stegra.schemes.base import Search

    search = Search.of(data, credential, is_quick)
    for scheme in SCHEMES.values():
        if message := scheme.find(search):
            return scheme, message
    return None
