"""Signs of a message from any tool. Each test needs no key, and is set to raise few false alarms."""

from collections.abc import Iterator
from dataclasses import dataclass

from stegra.forensics import compatibility, jpeg_tools, lsb, pixel_tools, trailers
from stegra.forensics.compression import EarlierJpeg
from stegra.imaging.files import ImageFile
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.formats.jpeg import Jpeg
from stegra.support.words import in_units

_IN_JPEGS = {
    "steghide": "lone coefficients of ±2 are too common, as after steghide's swaps",
    "outguess": "lone coefficients of −2 are commoner than those of +2, as after OutGuess or JSteg",
    "f5": "the coefficients have shrunk toward zero, as after F5",
}
_IN_PIXELS = {
    "dense": "each colour has noise of its own all over, as after stegra hide-image",
    "steghide": "smooth areas have lone specks of colour, as after steghide's swaps",
}
_F5_COMMENT = b"James R. Weeks and BioElectroMech"


@dataclass(frozen=True)
class Finding:
    kind: str
    """appended, lsb, steghide, outguess, f5, incompatible, dense or robust."""
    description: str
    bytes: int | None = None
    """About how large the message is, where that can be told."""

    def __str__(self) -> str:
        return self.description


def in_container(data: bytes) -> Iterator[Finding]:
    if size := trailers.unexplained(data):
        yield Finding("appended", f"{in_units(size)} that nothing accounts for follow the end of the image", size)


def in_numbers(file: ImageFile, earlier: EarlierJpeg | None) -> Iterator[Finding]:
    """`earlier` is a JPEG compression that the picture went through before."""
    return _in_jpeg(file) if isinstance(file, Jpeg) else _in_bitmap(file, earlier)


def _in_jpeg(jpeg: Jpeg) -> Iterator[Finding]:
    if any(_F5_COMMENT in segment.body for segment in jpeg.structure.segments):
        yield Finding("f5", "its comment names the JPEG encoder that F5 writes with")
    elif tool := jpeg_tools.likeliest(jpeg):
        yield Finding(tool, _IN_JPEGS[tool])
    if compatibility.has_changed_at_quality_100(jpeg):
        yield Finding("incompatible", "some of its blocks cannot have been compressed from whole-numbered pixels")


def _in_bitmap(bitmap: Bitmap, earlier: EarlierJpeg | None) -> Iterator[Finding]:
    pixels = bitmap.colour
    if size := lsb.message_bytes(pixels):
        yield Finding("lsb", f"its lowest bits were replaced, with about {in_units(size)}", size)
    elif tool := pixel_tools.likeliest(bitmap):
        yield Finding(tool, _IN_PIXELS[tool])
    if earlier and compatibility.has_changed_since(pixels, earlier):
        yield Finding("incompatible", "it was once a JPEG, but some blocks are a little off what any JPEG decodes to")
