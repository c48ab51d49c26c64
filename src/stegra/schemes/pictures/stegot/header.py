"""What a StegOT picture is, and the size that it travels at."""

import math
import struct
import zlib
from dataclasses import astuple, dataclass, replace

import numpy as np
from PIL import Image

from stegra import limits
from stegra.container.payload import Kind, Secret, malformed
from stegra.errors import CapacityError
from stegra.imaging import colour_spaces
from stegra.imaging.picture import Picture
from stegra.imaging.sizes import scaled
from stegra.schemes.pictures.secret import resized, split

_HEADER = struct.Struct(">HHHHB8s")
_CHECKSUM = 4
_MODES = ("L", "LA", "RGB", "RGBA")
_FEWEST_PATCHES = 16
_SAMPLES_PER_HEADER_BYTE = 64  # the header's changes are noise to the revealer, so a long profile needs a large cover


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    sent_width: int
    sent_height: int
    channels: int
    identity: bytes
    profile: bytes = b""
    checksum: bytes = b""
    """Of the stego image's colour differences, if the envelope lies in its brightness and so is blind to them."""

    @property
    def layers(self) -> int:
        """The alpha travels as a second picture, below the colour."""
        return 2 if self.channels % 2 == 0 else 1

    @property
    def grid(self) -> tuple[int, int]:
        """In patches."""
        return -(-self.sent_height // 8) * self.layers, -(-self.sent_width // 8)

    def fields(self) -> bytes:
        """All but the profile and the checksum."""
        return _HEADER.pack(*astuple(self)[:-2])

    def pack(self) -> bytes:
        kind = Kind.STEGOT_WITH_PROFILE if self.profile else Kind.STEGOT
        if self.checksum:
            kind = Kind.STEGOT_WITH_CHECKSUM
        return Secret(kind, self.fields() + self.checksum + self.profile).pack(compress=bool(self.profile))

    @classmethod
    def unpack(cls, payload: bytes) -> "Header":
        secret = Secret.unpack(payload)
        content = secret.content
        end = _HEADER.size + (_CHECKSUM if secret.kind == Kind.STEGOT_WITH_CHECKSUM else 0)
        if len(content) < end:
            raise malformed()
        header = cls(*_HEADER.unpack_from(content))
        if 0 in astuple(header) or header.channels > 4:
            raise malformed()
        limits.check_dimensions(header.width, header.height)
        mode = _MODES[header.channels - 1].removesuffix("A")
        return replace(header, profile=colour_spaces.fitting(content[end:], mode), checksum=content[_HEADER.size : end])


def checksum_of(pixels: np.ndarray) -> bytes:
    """Of red and blue, each less green, in uint8 [height, width, 3]. A change of brightness leaves it as it was."""
    return zlib.crc32((pixels[..., ::2] - pixels[..., 1:2]).ravel().data).to_bytes(_CHECKSUM)


def fitted(picture: Picture, patches: int, identity: bytes) -> tuple[Picture, Header]:
    """At the largest size, up to the picture's own, that fits in so many of the cover's patches."""
    if patches < _FEWEST_PATCHES:
        raise CapacityError("the cover is too small, or too transparent, to hold a picture", "choose a larger photo")
    header = Header(*picture.size, *picture.size, picture.samples.shape[2], identity, picture.profile)
    if _SAMPLES_PER_HEADER_BYTE * len(header.pack()) > 192 * patches:
        picture = picture.in_srgb()
        header = replace(header, profile=b"")
    factor = min(math.sqrt(64 * patches / math.prod(picture.size) / header.layers), 1)
    while True:
        width, height = scaled(picture.size, factor)
        header = replace(header, sent_width=width, sent_height=height)
        if math.prod(header.grid) <= patches:
            return picture, header
        factor *= 0.998


def stacked(image: Image.Image, header: Header) -> np.ndarray:
    """The RGB pixels that the network hides."""
    size = (header.sent_width, header.sent_height)
    padding = ((0, -header.sent_height % 8), (0, -header.sent_width % 8), (0, 0))
    layers = [np.asarray(resized(layer, size).convert("RGB")) for layer in split(image) if layer]
    return np.vstack([np.pad(layer, padding, "edge") for layer in layers])


def unstacked(pixels: np.ndarray, header: Header) -> Picture:
    colour, *alpha = [
        resized(Image.fromarray(layer[: header.sent_height, : header.sent_width]), (header.width, header.height))
        for layer in np.split(pixels, header.layers)
    ]
    image = colour.convert(_MODES[header.channels - 1].removesuffix("A"))
    if alpha:  # what was clear or opaque is so again
        image.putalpha(alpha[0].convert("L").point([0] * 4 + list(range(4, 252)) + [255] * 4))
    return Picture(np.atleast_3d(np.asarray(image)), header.profile)
