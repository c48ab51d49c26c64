"""A stego image is, byte for byte, what its cover's writer makes of its pixels."""

import shutil
import subprocess
import zlib

import cv2
import numpy as np
import pytest
import tifffile
import viewer
from PIL import PngImagePlugin
from samples import KEY, chunk, exif, noise, opened, photo, pixels, png_by_hand, saved, with_alpha

import stegra
from stegra.imaging import files
from stegra.imaging.formats import deflate
from stegra.imaging.formats.png.chunks import chunks

COVERS = [np.asarray(photo(size=(400, 360))), np.asarray(photo("coffee", (333, 257), "L"))]


def pillow(format, **options):
    return lambda samples: saved(samples, format, **options)


def opencv(suffix, *options):
    return lambda samples: cv2.imencode(suffix, np.atleast_3d(samples)[..., ::-1], options)[1].tobytes()


def imagemagick(format, *options):
    def write(samples):
        if not shutil.which("convert"):
            pytest.skip("ImageMagick is not installed")
        line = ["convert", "-", "-define", "png:exclude-chunk=date,time", *options, f"{format}:-"]
        return subprocess.run(line, input=saved(samples), capture_output=True, check=True).stdout

    return write


WRITERS = {
    **{f"Pillow at {level}": pillow("PNG", compress_level=level) for level in (0, 1, 3, 6, 9)},
    "Pillow, optimised": pillow("PNG", optimize=True),
    "OpenCV": opencv(".png"),
    **{f"OpenCV at {level}": opencv(".png", cv2.IMWRITE_PNG_COMPRESSION, level) for level in (0, 1, 4, 9)},
    "ImageMagick": imagemagick("png"),
    **{f"ImageMagick at {quality}": imagemagick("png", "-quality", str(quality)) for quality in (5, 10, 61, 95)},
    "ImageMagick, interlaced": imagemagick("png", "-interlace", "PNG"),
    "ImageMagick's BMP": imagemagick("bmp", "-type", "TrueColor"),
    **{f"ImageMagick's TIFF, {kind}": imagemagick("tiff", "-compress", kind) for kind in ("None", "LZW", "RLE")},
    **{f"Pillow's TIFF, {kind}": pillow("TIFF", compression=kind) for kind in ("tiff_lzw", "tiff_adobe_deflate")},
    "OpenCV's TIFF": opencv(".tif"),
    "OpenCV's BMP": opencv(".bmp"),
    "tifffile": lambda samples: viewer.tiff(samples, compression="zlib", predictor=True, tile=(64, 64)),
    "Pillow's WebP": pillow("WEBP", lossless=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_file_is_what_the_cover_s_writer_makes_of_the_stego_s_pixels(name):
    for samples in COVERS:
        stego = stegra.hide(WRITERS[name](samples), noise(1500), KEY)
        changed = np.asarray(opened(stego.data).convert("L" if samples.ndim == 2 else "RGB"))
        assert (stego.data == WRITERS[name](changed), stego.notes) == (True, ())


@pytest.mark.parametrize("level", [4, 6])
def test_pillow_is_matched_in_noisy_images_where_a_rare_match_differs(level):
    smooth = np.asarray(photo("coffee", (640, 480)))
    for seed in range(6):
        cover, changed = smooth ^ np.random.default_rng(seed).integers(2, size=(2, *smooth.shape), dtype=np.uint8)
        bitmap = files.read_bitmap(saved(cover, compress_level=level), "png")
        assert (bitmap.write(changed) == saved(changed, compress_level=level), bitmap.notes()) == (True, ())


@pytest.mark.parametrize("image", [photo(size=(300, 300)), with_alpha(photo())], ids=["RGB", "RGBA"])
def test_an_array_or_a_conversion_is_written_as_pillow_would(image):
    for cover, format in ((np.asarray(image), None), (saved(image, "TIFF"), "png")):
        stego = stegra.hide(cover, "x", KEY, format=format).data
        assert stego == saved(pixels(stego))


def by_an_unknown_writer(samples):
    """As Apple's does, it flushes halfway."""
    rows, packer = np.pad(samples.reshape(len(samples), -1), ((0, 0), (1, 0))).tobytes(), zlib.compressobj()
    stream = (
        packer.compress(rows[:-999]) + packer.flush(zlib.Z_FULL_FLUSH) + packer.compress(rows[-999:]) + packer.flush()
    )
    others = chunk(b"tEXt", b"Software\0Rare") + chunk(b"prIv", b"own") + chunk(b"tEXt", b"Title\0A photo")
    return (
        png_by_hand(samples)[:33] + others + chunk(b"eXIf", exif()[6:]) + chunk(b"IDAT", stream) + chunk(b"IEND", b"")
    )


def test_an_unknown_writer_s_png_is_written_whole_as_pillow_would():
    cover = by_an_unknown_writer(np.asarray(photo(size=(600, 600))))
    stego, title = stegra.hide(cover, "x", KEY, keep_location=True), PngImagePlugin.PngInfo()
    title.add_text("Title", "A photo")
    assert stego.data == saved(pixels(stego.data), pnginfo=title, exif=exif())
    assert "cannot be imitated" in stego.notes[0]
    assert b"prIv" in stegra.hide(cover, "x", KEY, allow_detectable=True).data


@pytest.mark.parametrize("allow_detectable", [False, True])
def test_chunks_that_are_unsafe_to_copy_are_dropped(allow_detectable):
    cover = saved(photo())
    for kind in (b"iDOT", b"caBX", b"prIV"):
        stego = stegra.hide(viewer.with_chunk(cover, kind, bytes(28)), "x", KEY, allow_detectable=allow_detectable)
        assert [one.kind for one in chunks(stego.data)] == [b"IHDR", b"IDAT", b"IEND"]


def test_an_unknown_writer_s_tiff_is_left_uncompressed(tmp_path):
    packer, samples = zlib.compressobj(memLevel=2), np.asarray(photo())
    stream = packer.compress(samples.tobytes()) + packer.flush()
    cover = viewer.tiff(iter([stream]), shape=samples.shape, dtype="u1", compression="zlib", description="Kept")
    stego = stegra.hide(cover, "x", KEY)
    page = tifffile.TiffFile(stego.save(tmp_path / "stego.tif")).pages[0]
    assert (page.compression, page.description, np.abs(page.asarray() - samples.astype(int)).max()) == (1, "Kept", 1)
    assert "uncompressed" in stego.notes[0]


def test_two_compressors_that_part_late_are_told_apart():
    """Short matches, which only one of zlib's strategies uses, begin after a megabyte of zeros."""
    random = np.random.default_rng(0)
    start, end = np.zeros(1 << 20, np.uint8), random.integers(4, size=1 << 17, dtype=np.uint8)
    rows = np.split(np.concatenate([start, end]), 288)
    filtered, plain = (deflate.Zlib(zlib, 6, strategy, 8) for strategy in (zlib.Z_FILTERED, zlib.Z_DEFAULT_STRATEGY))
    search = deflate.Search([filtered, plain], [(rows, plain.compress(rows))])
    assert (search.likeliest(), search.confirmed()) == (filtered, plain)
