"""The schemes by name, in the order in which `reveal` asks them."""

from typing import TYPE_CHECKING

from stegra.support.registry import Registry

if TYPE_CHECKING:
    from stegra.crypto.keys import Passphrase
    from stegra.schemes.base import Message, Scheme

_FOR_PICTURES = {"coded": "pictures.coded:CODED", "stegot": "pictures.stegot:STEGOT"}

SCHEMES: "Registry[Scheme]" = Registry(
    "stegra.schemes", {"adaptive": "adaptive:ADAPTIVE", **_FOR_PICTURES, "robust": "robust:ROBUST"}
)
PICTURE_METHODS = tuple(_FOR_PICTURES)


def find(data: bytes, passphrase: "Passphrase", is_quick: bool = False) -> "tuple[Scheme, Message] | None":
    from stegra.schemes.base import Search

    search = Search.of(data, passphrase, is_quick)
    for scheme in SCHEMES.values():
        if message := scheme.find(search):
            return scheme, message
    return None
