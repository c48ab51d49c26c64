"""An image as a colour-managed viewer shows it."""

from dataclasses import replace

import numpy as np
from PIL import Image

from stegra.errors import ImageError
from stegra.imaging import colour_spaces, files
from stegra.imaging.formats import heif, ifd, pillow, png, tiff, uncompressed
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.metadata import exif
from stegra.imaging.picture import Picture


def shown(data: bytes) -> Picture:
    """Upright, with its colour profile. Of an animation or of several pages, the first."""
    return as_stored(data).turned(exif.orientation(data))


def as_stored(data: bytes, with_profile: bool = True) -> Picture:
    """Not turned upright. Pillow decodes what it can without loss, and our own readers the rest."""
    if data.startswith(files.TIFF_SIGNATURES) and tiff.is_supported(data):
        picture = of_bitmap(tiff.read(data), tiff.profile(data))
        return replace(picture, is_whole=picture.is_whole and not tiff.has_pages(data))
    image = pillow.identify(data)
    is_still = pillow.is_still(image)
    if image.format == "PNG" and data[24] == 16 and b"acTL" not in (chunk.kind for chunk in png.chunks.chunks(data)):
        picture = of_bitmap(png.read(data))
    elif image.format == "PPM" and uncompressed.is_supported(image, data):
        picture = of_bitmap(uncompressed.read(image, data))
    else:
        is_narrowed = _is_narrowed(image, data)
        picture = _of_pixels(image)
        picture = replace(picture, is_whole=picture.is_whole and is_still and not is_narrowed)
        if image.format == "TIFF":  # Pillow turns these upright by itself
            picture = picture.unturned(exif.orientation(data))
    return _with_profile(picture, image, data) if with_profile else picture


def of_image(image: Image.Image) -> Picture:
    """Not turned upright."""
    return _with_profile(_of_pixels(image), image, b"")


def _with_profile(picture: Picture, image: Image.Image, data: bytes) -> Picture:
    if image.mode in ("CMYK", "LAB"):  # these are in sRGB by now
        return picture
    return replace(picture, profile=colour_spaces.profile_of(image, data, "L" if picture.is_grey else "RGB"))


def _of_pixels(image: Image.Image) -> Picture:
    pillow.load(image)
    if image.mode == "CMYK":
        return _of_inks(image, image.info.get("icc_profile"))
    if image.mode == "F" or image.mode.startswith("I"):
        return _of_deep_grey(image)
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    with pillow.failing_as("the image's colours cannot be converted"):
        converted = image if image.mode == mode else image.convert(mode)
    return Picture(
        np.atleast_3d(np.asarray(converted)), is_whole=image.mode in ("1", "P", "PA", "L", "LA", "RGB", "RGBA")
    )


def _of_inks(image: Image.Image, profile: object) -> Picture:
    profile = colour_spaces.fitting(profile, "CMYK")
    return Picture(
        np.asarray(colour_spaces.to_srgb(image, profile) if profile else image.convert("RGB")), is_whole=False
    )


def _of_deep_grey(image: Image.Image) -> Picture:
    """Pillow hands these over as they are stored: floats on 0–1, and whole numbers of 12, 16 or 32 bits."""
    tags = getattr(image, "tag_v2", {})
    bits = tags.get(ifd.BITS, (16,))[0]
    white = 1 if image.mode == "F" else (1 << bits) - 1
    values = np.asarray(image, np.float64)
    is_signed = tags.get(ifd.SAMPLE_FORMAT, (1,))[0] == 2
    if (
        is_signed
        or (bits == 32 and image.mode != "F")
        or not -0.01 * white <= values.min() <= values.max() <= 1.01 * white
    ):
        raise ImageError(
            "the image's samples have no agreed black and white, so viewers show it in different ways",
            "save it as a PNG, which may have 8 or 16 bits a sample",
        )
    if tags.get(ifd.PHOTOMETRIC) == 0:
        values = white - values
    samples = np.rint(np.clip(values / white, 0, 1) * 65535).astype(np.uint16)
    return Picture(samples[..., None], is_whole=white == 65535)


def of_bitmap(bitmap: Bitmap, profile: bytes = b"") -> Picture:
    most = np.iinfo(bitmap.samples.dtype).max
    samples = bitmap.samples[..., : bitmap.known_channels]
    is_whole = not bitmap.has_unknown_channels and not bitmap.is_premultiplied
    if bitmap.is_premultiplied:
        straight = np.minimum(np.rint(bitmap.colour * (most / np.maximum(bitmap.alpha, 1))[..., None]), most)
        samples = np.dstack([straight.astype(samples.dtype), bitmap.alpha])
    if bitmap.clear_colour is not None:
        is_shown = (samples != bitmap.clear_colour).any(axis=2)
        samples = np.dstack([samples, is_shown * samples.dtype.type(most)])
    if bitmap.colour_channels == 4:
        narrow = Picture(samples).in_8_bits().samples
        colour = _of_inks(Image.frombytes("CMYK", bitmap.size, narrow[..., :4].tobytes()), profile).samples
        return Picture(np.dstack([colour, narrow[..., 4:]]), is_whole=False)
    return Picture(samples, colour_spaces.fitting(profile, "L" if bitmap.colour_channels == 1 else "RGB"), is_whole)


def _is_narrowed(image: Image.Image, data: bytes) -> bool:
    """Whether Pillow rescales the samples. It must be asked before it loads them."""
    if image.format in ("HEIF", "AVIF"):
        return max(heif.depth(data), image.info.get("bit_depth", 8)) > 8
    if image.format == "PPM":
        arguments = image.tile[0].args  # type: ignore[attr-defined]
        return isinstance(arguments, tuple) and arguments[-1] > 255 and image.mode == "RGB"
    if image.format == "TIFF":
        bits = image.tag_v2.get(ifd.BITS, (1,))  # type: ignore[attr-defined]
        return len(bits) > len(image.getbands()) or (max(bits) > 8 and not image.mode.startswith("I"))
    return image.format == "PNG" and data[24] == 16
