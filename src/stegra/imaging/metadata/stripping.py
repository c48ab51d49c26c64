"""Remove what tells where, when and with what a photo was taken. Keep what decides how it looks."""

from PIL import ExifTags, Image

from stegra.imaging.formats import pillow, png
from stegra.imaging.formats.jpeg import structure

_EXIF = b"Exif\0\0"
_JPEG_KEPT = {structure.APP0: b"JFIF\0", structure.APP0 + 2: b"ICC_PROFILE\0", structure.APP0 + 14: b"Adobe"}
_PNG_KEPT = b"IHDR PLTE IDAT IEND tRNS cHRM gAMA iCCP sBIT sRGB cICP mDCV cLLI bKGD pHYs acTL".split()


def stripped(data: bytes, format: str) -> bytes:
    image = pillow.identify(data)
    if format not in ("jpeg", "png"):
        return pillow.encode(bare(pillow.upright(image)), format)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = turn = pillow.orientation(image)
    return (_stripped_jpeg if format == "jpeg" else _stripped_png)(data, exif.tobytes() if turn != 1 else b"")


def bare(image: Image.Image) -> Image.Image:
    copy = Image.frombytes(image.mode, image.size, image.tobytes())
    copy.info = {name: image.info[name] for name in ("icc_profile", "dpi") if name in image.info}
    return copy


def _stripped_jpeg(data: bytes, exif: bytes) -> bytes:
    """What follows the first image goes too: gain maps, previews and videos carry metadata of their own."""
    pieces = [data[:2]]
    for segment in structure.segments(data):
        if exif and segment.marker != structure.APP0:
            pieces.append(b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif)
            exif = b""
        describes = segment.marker >> 4 == structure.APP0 >> 4 or segment.marker == structure.COM
        if not describes or (segment.marker in _JPEG_KEPT and segment.body.startswith(_JPEG_KEPT[segment.marker])):
            pieces.append(data[segment.start : segment.coded_end])
    return b"".join(pieces)


def _stripped_png(data: bytes, exif: bytes) -> bytes:
    pieces = [data[chunk.start : chunk.end] for chunk in png.chunks(data) if chunk.kind in _PNG_KEPT]
    turn = [png.chunk_bytes(b"eXIf", exif.removeprefix(_EXIF))] if exif else []
    return b"".join([png.SIGNATURE, pieces[0], *turn, *pieces[1:]])
