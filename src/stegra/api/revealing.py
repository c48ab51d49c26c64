"""reveal and reveal_image: find whatever any scheme has hidden."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING

from stegra.container.payload import Kind, Secret
from stegra.crypto import credentials
from stegra.crypto.credentials import Credential, GivenCredential
from stegra.errors import ImageError, InputError
from stegra.imaging.source import ImageSource, file_bytes
from stegra.schemes import registry
from stegra.schemes.base import Message, Scheme

if TYPE_CHECKING:
    from PIL import Image

Weights = str | os.PathLike[str] | None


def reveal(stego: ImageSource, passphrase: GivenCredential, *, weights: Weights = None) -> Secret:
    """The secret in a stego image, whichever method hid it. A picture that was recompressed comes as a PNG file.

    `weights` is for a picture that was hidden with someone's own StegOT model. A StegOT picture from an image that
    was edited after hiding has `.damaged` set.
    """
    return as_secret(*_found(stego, passphrase), weights)


def reveal_image(stego: ImageSource, passphrase: GivenCredential, *, weights: Weights = None) -> "Image.Image":
    """The hidden picture, upright and with its colour profile, whichever method hid it.

    `.info["damaged"]` is set if it is a StegOT picture from an image that was edited after hiding.
    """
    from PIL import Image

    from stegra.imaging import view

    scheme, message = _found(stego, passphrase)
    found = scheme.reveal(message, Path(weights) if weights else None)
    if isinstance(found, Secret):
        try:
            found = view.shown(found.data)
        except (ImageError, InputError):
            raise InputError("the secret is not a picture", "use stegra.reveal") from None
    image = found.image()
    image.info["damaged"] = message.is_damaged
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


def as_secret(scheme: Scheme, message: Message, weights: Weights) -> Secret:
    found = scheme.reveal(message, Path(weights) if weights else None)
    if isinstance(found, Secret):
        return found
    from stegra.imaging.formats import pillow

    return Secret(Kind.PICTURE, pillow.encode(found.image(), "png", compress_level=1), message.is_damaged)


def _found(stego: ImageSource, passphrase: GivenCredential) -> tuple[Scheme, Message]:
    credential = credentials.for_revealing(passphrase)
    return find(file_bytes(stego), credential)
