"""reveal and reveal_image: find whatever any scheme has hidden."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Union

from stegra.container.payload import Kind, Secret
from stegra.crypto import credentials
from stegra.crypto.credentials import Credential, GivenCredential
from stegra.errors import ImageError, InputError
from stegra.imaging.source import ImageSource, file_bytes
from stegra.schemes import registry
from stegra.schemes.base import Message, Scheme

if TYPE_CHECKING:
    from PIL import Image

    from stegra.imaging.picture import Picture

Weights = str | os.PathLike[str] | None


def reveal(stego: ImageSource, passphrase: GivenCredential, *, weights: Weights = None) -> Secret:
    """The secret in a stego image, whichever method hid it. A picture that was recompressed comes as a PNG file.

    `weights` is for a picture that was hidden with someone's own StegOT model.
    """
    return as_secret(_revealed(stego, passphrase, weights))


def reveal_image(stego: ImageSource, passphrase: GivenCredential, *, weights: Weights = None) -> "Image.Image":
    """The hidden picture, upright and with its colour profile, whichever method hid it."""
    from PIL import Image

    from stegra.imaging import view

    found = _revealed(stego, passphrase, weights)
    if isinstance(found, Secret):
        try:
            found = view.shown(found.data)
        except (ImageError, InputError):
            raise InputError("the secret is not a picture", "use stegra.reveal") from None
    image = found.image()
    if found.samples.shape[2] == 1 and found.samples.itemsize == 2:  # Pillow's only mode with 16 bits
        deep = Image.fromarray(found.samples[..., 0])
        deep.info = image.info
        return deep
    return image


def find(data: bytes, credential: Credential) -> tuple[Scheme, Message]:
    logging.getLogger(__name__).info("looking for a message")
    found = registry.find(data, credential)
    if found is None:
        raise credentials.no_message(credential)
    return found


def as_secret(found: Union[Secret, "Picture"]) -> Secret:
    if isinstance(found, Secret):
        return found
    from stegra.imaging.formats import pillow

    return Secret(Kind.PICTURE, pillow.encode(found.image(), "png", compress_level=1))


def _revealed(stego: ImageSource, passphrase: GivenCredential, weights: Weights) -> Union[Secret, "Picture"]:
    credential = credentials.for_revealing(passphrase)
    scheme, message = find(file_bytes(stego), credential)
    return scheme.reveal(message, Path(weights) if weights else None)
