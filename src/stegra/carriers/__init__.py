"""Which numbers of an image carry digits, which of them may change, and how they go back into the file."""

from collections.abc import Callable

from stegra.carriers.base import Carrier, Domain
from stegra.carriers.block_dct import BlockDct
from stegra.carriers.brightness import Brightness
from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.imaging.files import ImageFile
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.formats.jpeg import Jpeg

_OF_BITMAPS: dict[Domain, Callable[[Bitmap], Carrier]] = {
    Domain.BRIGHTNESS: Brightness,
    Domain.PIXELS: Pixels,
    Domain.BLOCK_DCT: lambda bitmap: BlockDct(Pixels(bitmap)),
}


def domains(file: ImageFile) -> tuple[Domain, ...]:
    """Where a message may lie in this file, the likeliest first."""
    if isinstance(file, Jpeg):
        return (Domain.JPEG,)
    is_cmyk = file.colour_channels == 4
    return tuple(domain for domain in _OF_BITMAPS if not (is_cmyk and domain is Domain.BRIGHTNESS))


def of(file: ImageFile, domain: Domain = Domain.PIXELS) -> Carrier:
    """By default, the numbers that the file itself stores. A JPEG has no others."""
    return Coefficients(file) if isinstance(file, Jpeg) else _OF_BITMAPS[domain](file)
