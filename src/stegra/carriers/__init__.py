"""Which numbers of an image carry digits, which of them may change, and how they go back into the file."""

from stegra.carriers.base import Carrier, Domain
from stegra.carriers.block_dct import BlockDct
from stegra.carriers.coefficients import Coefficients
from stegra.carriers.pixels import Pixels
from stegra.imaging.files import ImageFile
from stegra.imaging.formats.jpeg import Jpeg


def domains(file: ImageFile) -> tuple[Domain, ...]:
    """Where a message may lie in this file, the likeliest first."""
    return (Domain.JPEG,) if isinstance(file, Jpeg) else (Domain.PIXELS, Domain.BLOCK_DCT)


def of(file: ImageFile, domain: Domain | None = None) -> Carrier:
    """By default, the numbers that the file itself stores."""
    if isinstance(file, Jpeg):
        return Coefficients(file)
    return BlockDct(Pixels(file)) if domain is Domain.BLOCK_DCT else Pixels(file)
