import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from samples import KEY, chunk, exif, noise, opened, photo, pixels, png_by_hand, saved, with_alpha

import stegra
from stegra.imaging.formats import png
from stegra.imaging.formats.png.chunks import chunks


def round_trip(cover, size=300, **options):
    stego = stegra.hide(cover, noise(size), KEY, **options)
    assert stegra.reveal(stego.data, KEY).data == noise(size)
    return stego


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_every_kind_of_png_keeps_its_kind(channels, depth, interlaced):
    samples = np.random.default_rng(0).integers(np.iinfo(depth).max + 1, size=(67, 93, channels), dtype=depth)
    cover = png_by_hand(samples, interlaced)
    assert (png.read(cover).samples == samples).all()
    stego = round_trip(cover, 100)
    difference = png.read(stego.data).samples.astype(int) - samples
    assert stego.data[:33] == cover[:33]
    assert np.abs(difference).max() == 1
    assert channels % 2 or not difference[..., -1].any()
    assert np.abs(pixels(stego.data).astype(int) - pixels(cover)).max() <= 1


def test_every_other_chunk_stays():
    text = PngImagePlugin.PngInfo()
    text.add_text("Title", "A photo")
    cover = saved(photo(), pnginfo=text, exif=exif(), dpi=(300, 300))
    cover = cover[:-12] + chunk(b"prIv", b"private") + cover[-12:] + b"trailing"
    stego = round_trip(cover, keep_location=True).data
    others = [[data[c.start : c.end] for c in chunks(data) if c.kind != b"IDAT"] for data in (cover, stego)]
    assert others[0] == others[1]
    assert stego.endswith(b"trailing")


@pytest.mark.parametrize("method", ["learned", "hill", "ppo"])
def test_transparent_pixels_never_change_and_may_be_repainted(method):
    cover = np.asarray(with_alpha(photo()))
    stego = pixels(round_trip(cover, method=method, max_rate=0.4).data).copy()
    assert (stego[:, :40] == cover[:, :40]).all()
    assert (stego[..., 3] == cover[..., 3]).all()
    stego[:, :40] = 0
    assert stegra.reveal(saved(stego, optimize=True), KEY).data == noise(300)


def test_no_pixel_becomes_the_transparent_colour():
    cover = np.random.default_rng(0).integers(100, 140, (128, 128), np.uint8)
    stego = round_trip(saved(cover, transparency=120))
    assert ((pixels(stego.data) == 120) == (cover == 120)).all()


def test_grey_stored_as_rgb_stays_grey():
    stego = pixels(round_trip(photo(mode="L").convert("RGB")).data)
    assert (stego == stego[..., :1]).all()


@pytest.mark.parametrize(
    ("format", "mode", "options"),
    [
        ("BMP", "RGB", {}),
        ("TIFF", "RGB", {"compression": "tiff_lzw"}),
        ("PPM", "L", {}),
        ("PPM", "RGB", {}),
        ("WEBP", "RGB", {"lossless": True}),
    ],
)
def test_other_lossless_formats_keep_their_format(format, mode, options):
    cover = saved(photo(mode=mode), format, **options)
    stego = round_trip(cover)
    assert (opened(stego.data).format, stego.notes) == (format, ())
    assert np.abs(pixels(stego.data).astype(int) - pixels(cover)).max() == 1


@pytest.mark.parametrize(
    ("format", "mode", "becomes"), [("WEBP", "RGB", "JPEG"), ("AVIF", "RGB", "JPEG"), ("PNG", "P", "PNG")]
)
def test_other_covers_are_converted_upright_and_a_note_says_so(format, mode, becomes):
    stego = round_trip(saved(photo(mode=mode), format, exif=exif()), 100, allow_detectable=mode == "P")
    image = opened(stego.data)
    assert (image.format, image.mode, image.size) == (becomes, "RGB", (128, 160))
    assert "converted" in stego.notes[0]


@pytest.mark.parametrize(
    ("cover", "reason"),
    [
        (saved(photo(), "PNG", save_all=True, append_images=[photo("coffee")]), "animation"),
        (saved(photo(), "GIF", save_all=True, append_images=[photo("coffee")]), "animation"),
        (saved(photo(size=(9, 9))), "too small"),
        (saved(Image.new("RGB", (200, 200), "teal")), "too flat"),
        (saved(photo())[:2000], "damaged"),
        (b"%PDF-1.7", "not an image"),
        (b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_used_gets_its_reason(cover, reason):
    with pytest.raises(stegra.StegoError, match=reason):
        stegra.hide(cover, "x", KEY)
