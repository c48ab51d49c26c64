"""A colour-managed viewer that shares no code with stegra, and files of every kind with what they ought to show."""

import io
import struct
from itertools import product

import cv2
import numpy as np
import pillow_heif
import tifffile
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from samples import chunk, exif, opened, png_by_hand, saved
from scipy.ndimage import uniform_filter

from stegra.imaging.colour_spaces import _Space

pillow_heif.register_heif_opener()

P3 = _Space.of_codes(12, 13).profile("RGB")  # checked against the matrix below by every test that uses it
LINEAR_GREY = _Space.of_codes(1, 8).profile("L")
P3_TO_SRGB = np.array([[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]])


def _cmyk_profile():
    """A press whose inks are nothing like the naive formula's."""
    corners = [
        (255 - 60 * c - 70 * m - 15 * y - 100 * k, 128 - 30 * c + 40 * m, 128 - 30 * c + 50 * y)
        for c, m, y, k in product((0, 1), repeat=4)
    ]
    identity = struct.pack(">9i", *(65536 * np.eye(3, dtype=int)).ravel())
    table = (
        b"mft1\0\0\0\0\4\3\2\0"
        + identity
        + 4 * bytes(range(256))
        + bytes(np.ravel(corners).tolist())
        + 3 * bytes(range(256))
    )
    header = struct.pack(
        ">I4xI4s4s4s12x4s28x3i", 144 + len(table), 0x02100000, b"prtr", b"CMYK", b"Lab ", b"acsp", 63190, 65536, 54061
    )
    return header.ljust(128, b"\0") + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


PRESS = _cmyk_profile()


def encoded(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def from_p3(rgb):
    light = np.where(rgb < 10.3, rgb / 255 / 12.92, ((rgb / 255 + 0.055) / 1.055) ** 2.4)
    return encoded(light @ P3_TO_SRGB.T)


def managed(image, profile):
    return np.asarray(
        ImageCms.profileToProfile(
            image,
            io.BytesIO(profile),
            ImageCms.createProfile("sRGB"),
            outputMode="RGB",
            flags=ImageCms.Flags.NOOPTIMIZE,
        )
    )


def rgba(samples, alpha=255):
    colour = np.broadcast_to(np.atleast_3d(samples), (*samples.shape[:2], 3))
    return np.dstack([colour, np.broadcast_to(alpha, samples.shape[:2])]).astype(float)


def shown(data):
    """RGBA in sRGB on 0–255, upright."""
    image = _decoded(data)
    alpha = np.asarray(image.convert("RGBA"))[..., 3]
    colour = image.convert({"L": "L", "LA": "L", "CMYK": "CMYK"}.get(image.mode, "RGB"))
    if b"cICP\x0c\x0d" in data[:200]:
        return rgba(from_p3(np.asarray(colour, float)), alpha)
    if profile := image.info.get("icc_profile"):
        return rgba(managed(colour, profile), alpha)
    samples = np.asarray(colour.convert("RGB"))
    return rgba(encoded((samples / 255) ** (1 / image.info["gamma"])) if "gamma" in image.info else samples, alpha)


def _decoded(data):
    if data[:2] in (b"II", b"MM"):
        page = tifffile.TiffFile(io.BytesIO(data)).pages[0]
        if page.bitspersample == 16 or page.extrasamples == (1,):
            samples = np.atleast_3d(page.asarray()) * (255 / np.iinfo(page.dtype).max)
            if page.extrasamples == (1,):
                samples[..., :3] *= 255 / np.maximum(samples[..., 3:], 1)
            image = Image.fromarray(
                np.rint(255 - samples if page.photometric == 0 else samples).clip(0, 255).astype(np.uint8).squeeze()
            )
            image.info = {"icc_profile": page.iccprofile}
            return image
    image = ImageOps.exif_transpose(opened(data))
    if image.mode.startswith("I"):
        narrow = Image.fromarray(np.rint(np.asarray(image) / 257).astype(np.uint8))
        narrow.info = image.info
        return narrow
    if data[:2] == b"BM" and data[70:74] == b"DEBM":
        image.info["icc_profile"] = data[14 + int.from_bytes(data[126:130], "little") :]
    return image


def distance(a, b, blur=1):
    """The root of the mean squared difference, on white or on black. A blur takes noise out of it."""
    assert a.shape == b.shape
    a, b = (uniform_filter(image, (blur, blur, 1)) for image in (a, b))

    def over(image, background):
        return image[..., :3] * image[..., 3:] / 255 + background * (1 - image[..., 3:] / 255)

    return max(np.sqrt(np.square(over(a, background) - over(b, background)).mean()) for background in (0, 255))


def tiff(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def with_chunk(png, kind, body):
    return png[:33] + chunk(kind, body) + png[33:]


def twelve_bit_tiff(grey):
    values = np.rint(grey.astype(float) * 4095 / 255).astype(">u2")
    bits = np.unpackbits(values.view(np.uint8).reshape(*grey.shape, 2), axis=2)[..., 4:]
    strip = np.packbits(bits.reshape(len(grey), -1), axis=1).tobytes()
    fields = {256: grey.shape[1], 257: len(grey), 258: 12, 259: 1, 262: 1, 273: 110, 278: len(grey), 279: len(strip)}
    return (
        b"II*\0\x08\0\0\0\x08\0"
        + b"".join(struct.pack("<HHII", tag, 4, 1, n) for tag, n in fields.items())
        + bytes(4)
        + strip
    )


def bmp_with_profile(rgb, profile):
    plain = saved(rgb, "BMP")
    rows = plain[54:]
    longer = (
        b"\x7c\0\0\0"
        + plain[18:54]
        + bytes(16)
        + b"DEBM"
        + bytes(48)
        + struct.pack("<4I", 4, 124 + len(rows), len(profile), 0)
    )
    return b"BM" + struct.pack("<III", 138 + len(rows) + len(profile), 0, 138) + longer + rows + profile


def files_of(rgb, random):
    """By name: a function that makes a file of this photo, and what that file shows."""
    image, grey = Image.fromarray(rgb), np.asarray(Image.fromarray(rgb).convert("L"))
    alpha = np.clip(np.linspace(-100, 500, rgb.shape[1]), 0, 255).astype(np.uint8) + np.zeros_like(grey)
    deep = np.clip(257 * rgb.astype(int) + random.integers(-100, 100, rgb.shape), 0, 65535).astype(np.uint16)
    deep_grey, palette, inks = deep[..., 1], image.quantize(), image.convert("CMYK")
    plain, in_p3, green, clear = rgba(rgb), rgba(from_p3(rgb.astype(float))), rgba(rgb[..., 1]), rgba(rgb, alpha)
    of_palette = np.asarray(palette.convert("RGB"))
    premultiplied = np.dstack([np.rint(rgb * (alpha[..., None] / 255)).astype(np.uint8), alpha])
    gamma = PngImagePlugin.PngInfo()
    gamma.add(b"gAMA", (100_000).to_bytes(4))
    fine = {"quality": 95, "subsampling": "4:4:4"}
    nclx = {"color_primaries": 12, "transfer_characteristics": 13, "matrix_coefficients": 6, "full_range_flag": 1}

    def avif_in_p3():
        data = saved(image, "AVIF", speed=10, **fine)
        at = data.index(b"colrnclx") + 8
        return data[:at] + b"\0\x0c\0\x0d" + data[at + 4 :]

    return {
        "png": (lambda: saved(rgb), plain),
        "png, grey": (lambda: saved(grey), rgba(grey)),
        "png, grey and alpha": (lambda: saved(np.dstack([grey, alpha])), rgba(grey, alpha)),
        "png, alpha": (lambda: saved(np.dstack([rgb, alpha])), clear),
        "png, turned": (lambda: saved(np.rot90(rgb).copy(), exif=exif(6)), plain),
        "png, profile": (lambda: saved(rgb, icc_profile=P3), in_p3),
        "png, grey profile": (lambda: saved(grey, icc_profile=LINEAR_GREY), rgba(encoded(grey / 255))),
        "png, cICP": (lambda: with_chunk(saved(rgb), b"cICP", b"\x0c\x0d\0\1"), in_p3),
        "png, gamma": (lambda: saved(rgb, pnginfo=gamma), rgba(encoded(rgb / 255))),
        "png, grey gamma": (lambda: saved(grey, pnginfo=gamma), rgba(encoded(grey / 255))),
        "png, palette and gamma": (lambda: saved(palette, pnginfo=gamma), rgba(encoded(of_palette / 255))),
        "png, palette and alpha": (
            lambda: saved(palette, transparency=3),
            rgba(of_palette, 255 * (np.asarray(palette) != 3)),
        ),
        "png, 16 bits": (lambda: png_by_hand(deep, interlaced=True), plain),
        "png, 16 bits of grey": (lambda: saved(deep_grey), green),
        "png, 16 bits and alpha": (lambda: png_by_hand(np.dstack([deep, 257 * alpha.astype(np.uint16)])), clear),
        "gif": (lambda: saved(palette, "GIF"), rgba(of_palette)),
        "bmp": (lambda: saved(rgb, "BMP"), plain),
        "bmp, grey": (lambda: saved(grey, "BMP"), rgba(grey)),
        "bmp, alpha": (lambda: cv2.imencode(".bmp", np.dstack([rgb[..., ::-1], alpha]))[1].tobytes(), clear),
        "bmp, profile": (lambda: bmp_with_profile(rgb, P3), in_p3),
        "pgm, 16 bits": (lambda: saved(deep_grey, "PPM"), green),
        "ppm": (lambda: saved(rgb, "PPM"), plain),
        "ppm, 16 bits": (lambda: cv2.imencode(".ppm", deep[..., ::-1])[1].tobytes(), plain),
        "ppm, text": (lambda: cv2.imencode(".ppm", rgb[..., ::-1], [cv2.IMWRITE_PXM_BINARY, 0])[1].tobytes(), plain),
        "tiff, profile": (lambda: saved(rgb, "TIFF", icc_profile=P3, compression="tiff_lzw"), in_p3),
        "tiff, turned": (lambda: saved(np.rot90(rgb).copy(), "TIFF", tiffinfo={274: 6}), plain),
        "tiff, tiles": (lambda: tiff(rgb, tile=(32, 32), compression="zlib", predictor=True), plain),
        "tiff, planes": (lambda: tiff(rgb.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"), plain),
        "tiff, premultiplied": (lambda: tiff(premultiplied, extrasamples=["assocalpha"]), clear),
        "tiff, white is zero": (lambda: tiff(~grey, photometric="miniswhite"), rgba(grey)),
        "tiff, 16 bits, white is zero": (lambda: tiff(~deep_grey, photometric="miniswhite"), green),
        "tiff, 16 bits": (lambda: tiff(deep, byteorder=">"), plain),
        "tiff, 12 bits": (lambda: twelve_bit_tiff(grey), rgba(grey)),
        "tiff, floats": (lambda: tiff(grey.astype(np.float32) / 255), rgba(grey)),
        "tiff, palette": (lambda: saved(palette, "TIFF"), rgba(of_palette)),
        "tiff, CMYK": (lambda: saved(inks, "TIFF", icc_profile=PRESS), rgba(managed(inks, PRESS))),
        "tiff, pages": (lambda: saved(image, "TIFF", icc_profile=P3, save_all=True, append_images=[palette]), in_p3),
        "webp, profile": (lambda: saved(rgb, "WEBP", lossless=True, icc_profile=P3), in_p3),
        "webp, alpha": (lambda: saved(np.dstack([rgb, alpha]), "WEBP", lossless=True), clear),
        "jpeg, profile": (lambda: saved(rgb, "JPEG", icc_profile=P3, **fine), in_p3),
        "jpeg, turned": (lambda: saved(np.rot90(rgb).copy(), "JPEG", exif=exif(6), **fine), plain),
        "jpeg, CMYK": (lambda: saved(inks, "JPEG", icc_profile=PRESS, quality=95), rgba(managed(inks, PRESS))),
        "avif, nclx": (avif_in_p3, in_p3),
        "heic, nclx": (lambda: saved(image, "HEIF", quality=90, chroma=444, **nclx), in_p3),
    }
