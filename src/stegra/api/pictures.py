"""hide_image"""

import logging
import os

from stegra.crypto.keys import Passphrase
from stegra.errors import InputError
from stegra.imaging.source import ImageSource
from stegra.methods.names import PICTURE_METHODS
from stegra.schemes.adaptive import new_locks
from stegra.schemes.pictures import coded
from stegra.schemes.pictures.picture import Picture
from stegra.schemes.stego import PictureStego
from stegra.support import extras


def hide_image(
    cover: ImageSource,
    secret: ImageSource,
    passphrase: Passphrase,
    method: str = "coded",
    *,
    balance: float = 0,
    lossless: bool = False,
    weights: str | os.PathLike[str] | None = None,
    format: str | None = None,
    strip_metadata: bool = False,
) -> PictureStego:
    """Hide a picture in a cover.

    For "coded", `balance` (−12 to 12) moves that many dB of quality from the stego image to the secret, and `lossless`
    keeps the secret's exact pixels. For "stegot", `weights` names a model other than the shipped one.
    """
    if method not in PICTURE_METHODS:
        raise InputError(f"{method} is not a method for pictures", f"choose one of {', '.join(PICTURE_METHODS)}")
    if (method == "coded" and weights) or (method == "stegot" and (balance or lossless)):
        raise InputError("weights belong to the stegot method, and balance and lossless to the coded method")
    if not abs(balance) <= coded.WIDEST_BALANCE:
        raise InputError(f"the balance must lie within ±{coded.WIDEST_BALANCE} dB, not {balance}")
    locks = new_locks(passphrase)
    logging.getLogger(__name__).info("reading the images")
    if method == "coded":
        return coded.hide(cover, Picture.of(secret), locks, balance, lossless, format, strip_metadata)
    extras.require("neural", "StegOT")
    from stegra.schemes.pictures import stegot

    return stegot.hide(cover, Picture.of(secret), next(locks), weights, format, strip_metadata)
