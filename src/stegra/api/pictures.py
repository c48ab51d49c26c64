"""hide_image"""

import logging
import os
from pathlib import Path

from stegra.api import replacing
from stegra.container.locks import Locks
from stegra.crypto import credentials
from stegra.crypto.credentials import GivenCredential
from stegra.errors import InputError
from stegra.imaging.cover import CoverOptions
from stegra.imaging.source import ImageSource, file_bytes
from stegra.schemes.pictures.base import PictureScheme
from stegra.schemes.pictures.secret import SecretPicture
from stegra.schemes.registry import PICTURE_METHODS, SCHEMES
from stegra.schemes.stego import PictureStego


def hide_image(
    cover: ImageSource,
    secret: ImageSource,
    passphrase: GivenCredential,
    method: str = "coded",
    *,
    balance: float = 0,
    lossless: bool = False,
    weights: str | os.PathLike[str] | None = None,
    format: str | None = None,
    strip_metadata: bool = False,
    keep_location: bool = False,
    allow_detectable: bool = False,
    replace: bool = False,
) -> PictureStego:
    """Hide a picture in a cover.

    For "coded", `balance` (−12 to 12) moves that many dB of quality from the stego image to the secret, and `lossless`
    keeps the secret's exact pixels. For "stegot", `weights` names a model other than the shipped one. The other
    options are those of `hide`.
    """
    scheme = picture_scheme(method).configured(balance, lossless, Path(weights) if weights else None)
    options = CoverOptions(format, strip_metadata, keep_location, allow_detectable)
    credential = credentials.for_hiding(passphrase)
    locks = Locks(credential)
    logging.getLogger(__name__).info("reading the images")
    picture = SecretPicture.of(secret)
    return replacing.guarded(
        lambda data: scheme.hide(data, picture, locks, options), file_bytes(cover), credential, replace
    )


def picture_scheme(name: object) -> PictureScheme:
    scheme = SCHEMES[name] if isinstance(name, str) and name in PICTURE_METHODS else None
    if not isinstance(scheme, PictureScheme):
        raise InputError(f"{name!r} is not a method for pictures", f"choose one of {', '.join(PICTURE_METHODS)}")
    return scheme
