"""reveal and reveal_image: find whatever any method has hidden."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Union

from stegra.container.payload import Kind, Secret
from stegra.crypto import keys
from stegra.crypto.keys import Passphrase
from stegra.errors import ImageError, InputError, NoMessageError
from stegra.imaging.source import ImageSource, file_bytes
from stegra.schemes import adaptive
from stegra.support import extras

if TYPE_CHECKING:
    from PIL import Image

Weights = str | os.PathLike[str] | None


def reveal(stego: ImageSource, passphrase: Passphrase, *, weights: Weights = None) -> Secret:
    """The secret in a stego image, whichever method hid it. A picture that was recompressed comes as a PNG file.

    `weights` is for a picture that was hidden with someone's own StegOT model.
    """
    found = _find(stego, passphrase, weights)
    if isinstance(found, Secret):
        return found
    from stegra.imaging.formats import pillow

    return Secret(Kind.PICTURE, pillow.encode(found, "png"))


def reveal_image(stego: ImageSource, passphrase: Passphrase, *, weights: Weights = None) -> "Image.Image":
    """The hidden picture, upright, whichever method hid it."""
    from stegra.imaging.formats import pillow

    found = _find(stego, passphrase, weights)
    if not isinstance(found, Secret):
        return found
    try:
        image = pillow.upright(pillow.identify(found.data))
    except (ImageError, InputError):
        raise InputError("the secret is not a picture", "use stegra.reveal") from None
    return pillow.plain(image) if image.mode in ("1", "P") else image


def _find(stego: ImageSource, passphrase: Passphrase, weights: Weights) -> Union[Secret, "Image.Image"]:
    keys.check(passphrase)
    data, found = file_bytes(stego), None
    with suppress(NoMessageError):
        found = adaptive.extract(data, passphrase)
    if found is None:
        from stegra.schemes import robust

        return Secret.unpack(robust.extract(data, passphrase))
    secret = Secret.unpack(found.payload)
    if secret.kind == Kind.PICTURE:
        from stegra.schemes.pictures import codec

        return codec.unpack(secret.content)
    if secret.kind == Kind.STEGOT:
        extras.require("neural", "a picture that was hidden with StegOT")
        from stegra.schemes.pictures import stegot

        return stegot.reveal(found.file, secret.content, found.key, weights)
    return secret
