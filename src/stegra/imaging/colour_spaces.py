"""Every way in which a file states its colour space, as an ICC profile."""

import io
import struct
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from PIL import Image

from stegra.errors import ImageError
from stegra.imaging.formats import heif, ifd, pillow
from stegra.imaging.formats.png import chunks

Chromaticities = tuple[float, ...]
"""x and y of white, red, green and blue."""
Curve = tuple[float, float, float, float, float]
"""(g, a, b, c, d) of a sample x's light: (a x + b)^g from d on, and c x below it."""

_D65 = (0.3127, 0.3290)
_SRGB_PRIMARIES = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_ADOBE_RGB_PRIMARIES = (*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
_SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
_PRIMARIES: dict[int, Chromaticities] = {  # by their codes in ITU-T H.273
    **dict.fromkeys([1, 2], _SRGB_PRIMARIES),
    4: (0.310, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*_D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),
    **dict.fromkeys([6, 7], (*_D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070)),
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),
    12: (*_D65, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060),
}
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}
_SHOWN_AS_SRGB = (1, 2, 6, 7, 13, 14, 15)  # browsers show the curves of video cameras so too
_D50 = np.array([0.9642, 1, 0.8249])
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_SIGNATURES = {"L": b"GRAY", "RGB": b"RGB ", "CMYK": b"CMYK"}


@dataclass(frozen=True)
class _Space:
    primaries: Chromaticities = _SRGB_PRIMARIES
    curve: Curve = _SRGB_CURVE

    @classmethod
    def of_codes(cls, primaries: int, transfer: int) -> "_Space":
        if primaries not in _PRIMARIES or transfer not in (*_GAMMAS, *_SHOWN_AS_SRGB):
            raise ImageError(
                "the image is in HDR or another colour space that a conversion would lose",
                "export it as an ordinary JPEG or PNG first",
            )
        return cls(_PRIMARIES[primaries], _power(_GAMMAS[transfer]) if transfer in _GAMMAS else _SRGB_CURVE)

    @classmethod
    def of_gamma(cls, primaries: Chromaticities, gamma: float) -> "_Space":
        """A gamma of 2.2 with sRGB's primaries is how older programs say sRGB, and viewers take it so."""
        if np.allclose(primaries, _SRGB_PRIMARIES, atol=0.002):
            return cls(curve=_SRGB_CURVE if abs(gamma - 2.2) < 0.03 else _power(gamma))
        return cls(primaries, _power(gamma))

    def profile(self, mode: str) -> bytes:
        if self.curve == _SRGB_CURVE and (mode == "L" or self.primaries == _SRGB_PRIMARIES):
            return b""
        curve = b"para" + struct.pack(">4xH2x", 3) + _fixed_point(self.curve)
        tags = {
            b"desc": _words("gray built-in" if mode == "L" else "RGB built-in"),
            b"cprt": _words("No copyright, use freely"),
            b"wtpt": b"XYZ \0\0\0\0" + _fixed_point(_D50),
        }
        if mode == "L":
            return _packed(b"GRAY", tags | {b"kTRC": curve})
        white, *primaries = (np.array([x, y, 1 - x - y]) for x, y in np.reshape(self.primaries, (4, 2)))
        white = white / white[1]
        to_xyz = np.transpose(primaries) * np.linalg.solve(np.transpose(primaries), white)
        adaptation = np.linalg.solve(_BRADFORD, np.diag(_BRADFORD @ _D50 / (_BRADFORD @ white)) @ _BRADFORD)
        tags[b"chad"] = b"sf32\0\0\0\0" + _fixed_point(adaptation)
        for letter, colorant in zip((b"r", b"g", b"b"), (adaptation @ to_xyz).T, strict=True):
            tags[letter + b"XYZ"] = b"XYZ \0\0\0\0" + _fixed_point(colorant)
            tags[letter + b"TRC"] = curve
        return _packed(b"RGB ", tags)


def profile_of(image: Image.Image, data: bytes, mode: str) -> bytes:
    """For samples in `mode`: L, RGB or CMYK. `data` is the image's file, or empty if it has none."""
    if data.startswith(chunks.SIGNATURE):
        codes = next((chunk.body for chunk in chunks.chunks(data) if chunk.kind == b"cICP"), b"")
        if len(codes) == 4:
            return _Space.of_codes(codes[0], codes[1]).profile(mode)
    if embedded := fitting(image.info.get("icc_profile") or _bmp_profile(data), mode):
        return embedded
    if mode == "CMYK":
        return b""
    with suppress(np.linalg.LinAlgError, struct.error, FloatingPointError), np.errstate(all="raise"):
        return _described(image, data).profile(mode)
    return b""  # viewers ignore primaries that make no sense


def fitting(profile: object, mode: str) -> bytes:
    """Viewers ignore a profile that is damaged, or for another kind of samples."""
    if not isinstance(profile, bytes) or profile[16:20] != _SIGNATURES[mode]:
        return b""
    try:
        to_srgb(Image.new(mode, (1, 1)), profile)
    except ImageError:
        return b""
    return profile


def to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """L, RGB or CMYK -> RGB."""
    from PIL import ImageCms

    # The table that LittleCMS would make of a grey curve is too coarse in the shadows.
    flags = ImageCms.Flags.NOOPTIMIZE if image.mode == "L" else ImageCms.Flags.NONE
    with pillow.failing_as("the image's colour profile cannot be applied"):
        converted = ImageCms.profileToProfile(
            image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB", flags=flags
        )
    assert converted
    return converted


def _described(image: Image.Image, data: bytes) -> _Space:
    if data[4:8] == b"ftyp" and (codes := heif.colour_codes(data)):
        return _Space.of_codes(*codes)
    if "srgb" not in image.info and (gamma := image.info.get("gamma")):
        return _Space.of_gamma(_eight(image.info.get("chromaticity")), 1 / gamma)
    if "srgb" not in image.info and "chromaticity" in image.info:
        return _Space.of_gamma(_eight(image.info["chromaticity"]), 2.2)
    if _bmp_space(data) == bytes(4):  # "calibrated", which most writers leave at zeros
        ends = np.reshape(struct.unpack_from("<9i", data, 74), (3, 3))
        gamma = struct.unpack_from("<I", data, 114)[0] / 65536
        if gamma:
            return _Space.of_gamma((*_D65, *(ends[:, :2] / ends.sum(axis=1, keepdims=True)).ravel()), gamma)
    if image.format in ("JPEG", "MPO") and b"R03\0" in image.info.get("exif", b""):
        with suppress(KeyError):
            if image.getexif().get_ifd(ifd.INTEROPERABILITY).get(1) == "R03":  # how cameras say Adobe RGB
                return _Space(_ADOBE_RGB_PRIMARIES, _power(2.2))
    return _Space()


def _bmp_space(data: bytes) -> bytes | None:
    has_long_header = data.startswith(b"BM") and int.from_bytes(data[14:18], "little") >= 108
    return data[70:74] if has_long_header else None


def _bmp_profile(data: bytes) -> bytes:
    if _bmp_space(data) != b"DEBM":
        return b""
    start, length = (int.from_bytes(data[at : at + 4], "little") for at in (126, 130))
    return data[14 + start : 14 + start + length]


def _eight(chromaticities: Chromaticities | None) -> Chromaticities:
    return chromaticities if chromaticities and len(chromaticities) == 8 else _SRGB_PRIMARIES


def _power(gamma: float) -> Curve:
    return gamma, 1, 0, 0, 0


def _fixed_point(numbers: np.ndarray | Curve) -> bytes:
    return b"".join(struct.pack(">i", round(65536 * number)) for number in np.ravel(numbers))


def _words(text: str) -> bytes:
    return b"mluc" + struct.pack(">4xII4sII", 1, 12, b"enUS", 2 * len(text), 28) + text.encode("utf-16-be")


def _packed(signature: bytes, tags: dict[bytes, bytes]) -> bytes:
    """A version 4 display profile (ICC.1:2022)."""
    contents = [content + bytes(-len(content) % 4) for content in tags.values()]
    *starts, size = accumulate(map(len, contents), initial=132 + 12 * len(tags))
    header = struct.pack(
        ">I4xI4s4s4s6H4s28x", size, 0x04400000, b"mntr", signature, b"XYZ ", 2022, 1, 1, 0, 0, 0, b"acsp"
    )
    table = [struct.pack(">4sII", name, start, len(tags[name])) for name, start in zip(tags, starts, strict=True)]
    return b"".join([(header + _fixed_point(_D50)).ljust(128, b"\0"), len(tags).to_bytes(4), *table, *contents])
