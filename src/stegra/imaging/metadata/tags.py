"""The tags that go with a picture when it is converted."""

import re
import struct
import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from PIL import Image

from stegra.imaging import files
from stegra.imaging.formats import ifd, pillow
from stegra.imaging.formats.jpeg import structure
from stegra.imaging.formats.png import chunks
from stegra.imaging.metadata import exif, iptc, provenance, xmp

_TIFF_LAYOUT = ifd.SAMPLE_TAGS | {*ifd.THUMBNAIL, ifd.SUB_IMAGES}
_TIFF_LAYOUT |= {255, 280, 281, 297, 320, 340, 341, 347, 529, 530, 531, 532}  # of pages, ranges, palettes and YCbCr
# These blocks travel apart, or describe the old file. The last holds Photoshop's layers.
_TIFF_LAYOUT |= {ifd.XMP, ifd.IPTC, ifd.PHOTOSHOP, ifd.ICC_PROFILE, ifd.C2PA, 37724}
_CAMERA = {271, 272, 305, 316, ifd.MAKER_NOTE, *range(42033, 42038)}  # make, model, software, host, maker note and lens
_CAMERA_IN_XMP = rb"Make|Model|CreatorTool|Lens\w*|SerialNumber"
_KEYWORD_TAGS = {"Title": 269, "Description": 270, "Author": 315, "Copyright": 33432}
_OF_THE_OLD_FILE = re.compile(r"Software|date:.*|exif:.*|Raw profile type .*|XML:com\.adobe\.xmp")
_USER_COMMENT = 37510
_PIXEL_DIMENSIONS = (40962, 40963)
_INCH = 0.0254


@dataclass(frozen=True)
class Tags:
    exif: bytes = b""
    """Without its header."""
    xmp: bytes = b""
    iptc: bytes = b""
    texts: dict[str, str] = field(default_factory=dict)
    """By PNG's keywords."""
    dpi: tuple[float, float] | None = None
    png_colour_space: tuple[bytes, ...] = ()
    """A PNG's own chunks, which say the same as the picture's profile."""

    @classmethod
    def of(cls, data: bytes) -> "Tags":
        image = pillow.identify(data)
        if data.startswith(files.TIFF_SIGNATURES):
            return cls._of_tiff(data, image)
        tags = replace(cls.of_image(pillow.load(image) if image.format == "PNG" else image), exif=exif.found(data))
        if data.startswith(chunks.SIGNATURE):
            texts = [chunks.Text.of(chunk) for chunk in chunks.chunks(data) if chunk.kind in chunks.TEXTS]
            profiles = {text.profile_name: text.profile for text in texts if text.profile_name}
            block = profiles.get(b"iptc") or profiles.get(b"8bim", b"")
            datasets = iptc.in_resources(block) if block.startswith(b"8BIM") else block
            tags = replace(tags, xmp=tags.xmp or profiles.get(b"xmp", b""), iptc=datasets)
        return replace(tags, xmp=provenance.without_pointer(tags.xmp))

    @classmethod
    def of_image(cls, image: Image.Image) -> "Tags":
        info = image.info
        texts = {
            name: str(text) for name, text in getattr(image, "text", {}).items() if not _OF_THE_OLD_FILE.fullmatch(name)
        }
        if isinstance(comment := info.get("comment"), bytes):
            texts["Comment"] = comment.decode(errors="replace")
        packet = info.get("xmp") or b""
        has_dpi = all(2 < float(dots) < 65536 for dots in info.get("dpi", (0,)))
        return cls(
            (info.get("exif") or b"").removeprefix(exif.HEADER),
            packet.encode() if isinstance(packet, str) else packet,
            info.get("photoshop", {}).get(iptc.IPTC_RESOURCE, b""),
            texts,
            (float(info["dpi"][0]), float(info["dpi"][1])) if has_dpi else None,
        )

    @classmethod
    def _of_tiff(cls, data: bytes, image: Image.Image) -> "Tags":
        ifds = ifd.Ifds(data)
        fields = {field.tag: field.value for field in ifds.first().fields}
        packet, datasets = (data[fields.get(tag, slice(0))] for tag in (ifd.XMP, ifd.IPTC))
        with pillow.failing_as("the image's tags are damaged"):
            tags = image.getexif()
            exif.remove(tags, _TIFF_LAYOUT)
            block = exif.verbatim(tags).tobytes().removeprefix(exif.HEADER) if set(tags) - ifd.GEOMETRY_TAGS else b""
        dpi = cls.of_image(image).dpi
        return cls(block, provenance.without_pointer(packet), datasets, dpi=dpi)

    def has_description(self) -> bool:
        """Whether they say more than the resolution."""
        return bool(self.exif or self.xmp or self.iptc or self.texts)

    def has_camera_name(self) -> bool:
        with suppress(ifd.MalformedError):
            return any(field.tag in _CAMERA for field in ifd.Ifds(self.exif).first().fields)
        return False

    def bare(self) -> "Tags":
        return Tags(dpi=self.dpi, png_colour_space=self.png_colour_space)

    def upright(self) -> "Tags":
        """For the picture once it has been turned. The old thumbnail goes, as it would lie on its side."""
        return self._without({ifd.ORIENTATION, *_PIXEL_DIMENSIONS}, rb"Orientation|Pixel[XY]Dimension")

    def without_camera(self) -> "Tags":
        """They no longer claim that a camera wrote the file, nor that a gain map or a video follows the picture."""
        points_further = re.search(rb"Container:Directory|hdrgm:|MotionPhoto|MicroVideo|HasExtendedXMP", self.xmp)
        return replace(self, xmp=b"" if points_further else self.xmp)._without(_CAMERA, _CAMERA_IN_XMP)

    def png_chunks(self, profile: bytes) -> list[bytes]:
        listed = list(self.png_colour_space)
        if profile and not listed:
            listed.append(chunks.packed(b"iCCP", b"ICC Profile\0\0" + zlib.compress(profile)))
        texts = {name.encode("latin-1"): text.encode(errors="replace") for name, text in self.texts.items()}
        if self.xmp:
            texts[xmp.PNG_KEYWORD] = self.xmp
        if self.iptc:
            texts[b"Raw profile type iptc"] = chunks.raw_profile(b"iptc", self.iptc)
        for keyword, text in texts.items():
            is_plain = text.isascii() and keyword != xmp.PNG_KEYWORD
            listed.append(
                chunks.packed(b"tEXt", keyword + b"\0" + text)
                if is_plain
                else chunks.packed(b"iTXt", keyword + bytes(5) + text)
            )
        if self.dpi:
            listed.append(chunks.packed(b"pHYs", struct.pack(">IIB", *(round(dots / _INCH) for dots in self.dpi), 1)))
        if self.exif:
            listed.append(chunks.packed(b"eXIf", self.exif))
        return listed

    def pillow_options(self, format: str) -> dict[str, Any]:
        """For a JPEG, TIFF, WebP or BMP file. Texts become EXIF tags, and those without one a comment."""
        options: dict[str, Any] = {"dpi": self.dpi} if self.dpi else {}
        if not self.has_description():
            return options
        lines = [
            text if name == "Comment" else f"{name}: {text}"
            for name, text in self.texts.items()
            if name not in _KEYWORD_TAGS
        ]
        comment = "\n".join(lines).encode(errors="replace")
        options |= {"exif": exif.HEADER + self.exif if self.exif else b"", "xmp": self.xmp}
        if format == "jpeg":
            options["comment"] = comment
            if self.iptc:
                options["extra"] = structure.packed(structure.APP0 + 13, iptc.JPEG_HEADER + iptc.as_resource(self.iptc))
        added = {
            _KEYWORD_TAGS[name]: text.encode(errors="replace")
            for name, text in self.texts.items()
            if name in _KEYWORD_TAGS
        }
        if format == "tiff" or added or (comment and format != "jpeg"):
            with pillow.failing_as("the image's tags are damaged"):
                options["exif"] = self._exif_with(added, b"" if format == "jpeg" else comment, format == "tiff")
        return options

    def _exif_with(self, added: dict[int, bytes], comment: bytes, is_for_tiff: bool) -> Image.Exif:
        tags = exif.editable(self.exif)
        if comment:
            tags.get_ifd(ifd.EXIF).setdefault(_USER_COMMENT, bytes(8) + comment)
            tags.setdefault(ifd.EXIF, 0)
        if is_for_tiff:
            exif.remove(tags, _TIFF_LAYOUT)
            added = added | {tag: block for tag, block in ((ifd.XMP, self.xmp), (ifd.IPTC, self.iptc)) if block}
        for tag, value in added.items():
            tags.setdefault(tag, value)
        return tags

    def _without(self, exif_tags: set[int], xmp_names: bytes) -> "Tags":
        block = self.exif
        if block:
            with pillow.failing_as("the image's EXIF data is damaged"):
                tags = exif.editable(block)
                exif.remove(tags, exif_tags)
                block = tags.tobytes().removeprefix(exif.HEADER) if tags else b""
        return replace(self, exif=block, xmp=xmp.without(self.xmp, xmp_names))
