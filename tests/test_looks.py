"""Whatever is converted keeps its look and its tags, or is refused. Every figure is of what the recipient gets."""

import io
import json
import math
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
import viewer
from PIL import Image, ImageDraw, PngImagePlugin
from samples import KEY, NAMES, noise, opened, photo, pixels, saved
from viewer import distance, shown

import stegra

KINDS = list(viewer.files_of(np.zeros((8, 8, 3), np.uint8), np.random.default_rng(0)))
NOT_COVERS = ("tiff, 12 bits", "tiff, floats", "tiff, pages")


def file_of(kind, size=None):
    """A seeded photo with strong colours, so that a lost colour space shows."""
    random = np.random.default_rng(KINDS.index(kind))
    rgb = np.asarray(photo(NAMES[random.integers(2)], size or tuple(random.integers(90, 120, 2).tolist())))
    make, truth = viewer.files_of(rgb, random)[kind]
    return make(), truth


def allowance(kind):
    """For rounding, and for the file's own compression."""
    return 4.1 if kind.startswith(("jpeg", "avif", "heic")) else 0.9


@pytest.mark.parametrize("kind", KINDS)
def test_a_stego_image_looks_like_its_cover_or_is_refused(kind):
    cover, truth = file_of(kind)
    for format in (None, "png", "jpeg", "bmp", "tiff", "ppm", "webp"):
        try:
            stego = stegra.hide(cover, "x", KEY, format=format, allow_detectable=True)
        except (stegra.ImageError, stegra.OutputError) as refusal:
            assert format or kind in NOT_COVERS, refusal
            continue
        assert stegra.reveal(stego.data, KEY).text == "x"
        if stego.format == "jpeg":
            assert distance(shown(stego.data), truth, blur=9) < 2, format
        else:
            assert distance(shown(stego.data), truth) < 0.9, format
        if "16 bits" in kind and stego.format != "jpeg":
            assert cv2.imdecode(np.frombuffer(stego.data, np.uint8), cv2.IMREAD_UNCHANGED).dtype == np.uint16


@pytest.mark.parametrize("kind", KINDS)
def test_a_recovered_picture_looks_like_the_secret_and_its_figure_is_true(kind):
    secret, truth = file_of(kind)
    for options in ({}, {"lossless": True}, {"method": "stegot"}):
        stego = stegra.hide_image(photo("coffee", (208, 208)), secret, KEY, **options)
        error = distance(shown(saved(stegra.reveal_image(stego.data, KEY))), truth)
        assert error < allowance(kind) + {"method": 6, "lossless": 0}.get(next(iter(options), None), 2), options
        received = stegra.reveal(stego.data, KEY).data
        assert stego.secret_psnr == pytest.approx(stegra.compare(secret, received).psnr)
        assert stego.exact == ("secret exact" in stego.summary()) == (math.isinf(stego.secret_psnr))
        assert stego.exact or not options.get("lossless")
        if stego.exact and received != secret:
            assert "16 bits" not in kind
            assert distance(shown(received), truth) < allowance(kind)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in NOT_COVERS])
@pytest.mark.parametrize("method", ["coded", "stegot"])
def test_a_picture_s_cover_keeps_its_look_and_its_figure_is_true(kind, method):
    cover, truth = file_of(kind)
    stego = stegra.hide_image(cover, photo("chelsea", (48, 40)), KEY, method, format="png")
    assert distance(shown(stego.data), truth) < allowance(kind) + 3.5
    assert stego.stego_psnr == pytest.approx(stegra.compare(cover, stego.data).psnr)


@pytest.mark.parametrize("kind", ["jpeg, CMYK", "tiff, CMYK", "png, palette and gamma", "bmp, profile"])
def test_a_robust_message_s_cover_keeps_its_colours(kind):
    cover, truth = file_of(kind, (400, 400))
    stego = stegra.hide(cover, "x", KEY, robust=True)
    assert np.abs((shown(stego.data) - truth).mean(axis=(0, 1))).max() < 0.7


@pytest.mark.parametrize("kind", KINDS)
def test_compare_reads_every_kind_as_a_viewer_does(kind):
    file, truth = file_of(kind)
    assert stegra.compare(file, np.rint(truth).astype(np.uint8)).rmse < allowance(kind)


def signature(words, size=(900, 400)):
    alpha = Image.new("L", size)
    for line in range(size[1] // 40):
        ImageDraw.Draw(alpha).text((10, 40 * line), f"{line * 7919} {words} {line**5}", fill=255, font_size=33)
    return Image.merge("RGBA", [Image.new("L", size)] * 3 + [alpha])


def test_a_signature_in_the_alpha_gets_the_bits_and_is_not_called_exact():
    secret = signature("I agree to pay the sum of")
    stego = stegra.hide_image(saved(photo(size=(512, 512)), "JPEG", quality=92), secret, KEY, format="jpeg")
    back = stegra.reveal_image(stego.data, KEY)
    error = distance(np.asarray(back, float), np.asarray(secret, float))
    assert 0 < error < 22
    assert stego.secret_psnr == pytest.approx(20 * math.log10(255 / error), abs=0.01)
    assert "exact" not in stego.summary()
    assert any("detail is lost" in note for note in stego.notes) == (stego.secret_psnr < 24)


def test_compare_sees_the_alpha():
    assert stegra.compare(signature("yes"), signature("no")).psnr < 20


def test_lossless_keeps_all_16_bits():
    secret, _ = file_of("ppm, 16 bits")
    assert stegra.reveal(stegra.hide_image(photo(size=(256, 256)), secret, KEY, lossless=True).data, KEY).data == secret


@pytest.mark.parametrize("method", ["coded", "stegot"])
def test_a_dropped_page_is_said_and_the_profile_is_kept(method):
    stego = stegra.hide_image(photo(size=(128, 128)), file_of("tiff, pages")[0], KEY, method)
    assert any("one still picture" in note for note in stego.notes)
    assert stegra.reveal_image(stego.data, KEY).info["icc_profile"] == viewer.P3


def test_a_profile_that_does_not_fit_is_applied():
    rgb = np.asarray(photo(size=(64, 64)))
    secret = saved(rgb, icc_profile=viewer.P3 + noise(50_000))
    for method in ("coded", "stegot"):
        stego = stegra.hide_image(photo(size=(96, 96)), secret, KEY, method)
        back = np.asarray(stegra.reveal_image(stego.data, KEY))
        assert np.abs((back - viewer.from_p3(rgb.astype(float))).mean(axis=(0, 1))).max() < 0.7
        assert any("sRGB" in note for note in stego.notes)


@pytest.mark.parametrize(
    ("cover", "reason"),
    [
        (viewer.with_chunk(saved(photo()), b"cICP", b"\x09\x10\0\1"), "HDR"),
        (viewer.tiff(np.asarray(photo(mode="L"), np.float32)), "no agreed black and white"),
        (viewer.tiff(np.asarray(photo(mode="RGBA")), extrasamples=["unspecified"]), "neither colour nor alpha"),
    ],
    ids=["HDR", "floats", "a fourth channel"],
)
def test_what_cannot_keep_its_look_is_not_converted(cover, reason):
    with pytest.raises(stegra.ImageError, match=reason):
        stegra.hide(cover, "x", KEY, format="jpeg")


IPTC = b"\x1c\x02\x00\0\2\0\4\x1c\x02\x74\0\5Zo\xc3\xab!\0\0\0"
TAGGED = saved(
    photo(), "TIFF", compression="tiff_lzw", tiffinfo={315: "Zoë".encode(), 317: 2, 33723: IPTC, 700: b"<x/>"}
)


def test_a_tiff_keeps_its_tags_its_compression_and_its_other_channels():
    before, after = (
        tifffile.TiffFile(io.BytesIO(data)).pages[0].tags
        for data in (TAGGED, stegra.hide(TAGGED, noise(300), KEY).data)
    )
    assert {tag.code: tag.value for tag in before if tag.code != 279} == {
        tag.code: tag.value for tag in after if tag.code != 279
    }
    assert (after[315].value, after[317].value, after[259].value) == ("Zoë", 2, 5)
    samples = np.dstack([photo(), photo("coffee", mode="L")])
    stego = stegra.hide(viewer.tiff(samples, extrasamples=["unspecified"]), noise(300), KEY).data
    assert (tifffile.imread(io.BytesIO(stego))[..., 3] == samples[..., 3]).all()


@pytest.mark.parametrize("format", ["png", "jpeg"])
def test_tags_go_with_a_conversion_and_back(format):
    there = stegra.hide(TAGGED, "x", KEY, format=format).data
    assert "Zoë".encode() in there
    assert (opened(there).getexif()[315].encode("latin-1"), opened(there).info["xmp"]) == ("Zoë".encode(), b"<x/>")
    back = stegra.hide_image(there, photo(size=(40, 40)), stegra.Key(), format="tiff").data
    assert tifffile.TiffFile(io.BytesIO(back)).pages[0].tags[315].value == "Zoë"
    assert IPTC[:17] in back


def test_a_png_s_texts_go_with_a_conversion_or_stop_it():
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Author", "Zoë")
    texts.add_text("Disclaimer", "none given")
    cover = saved(photo(), pnginfo=texts)
    for format in ("jpeg", "tiff", "webp"):
        stego = stegra.hide(cover, "x", KEY, format=format).data
        assert "Zoë".encode() in stego
        assert b"Disclaimer: none given" in stego
    with pytest.raises(stegra.OutputError, match="lose the image's tags"):
        stegra.hide(cover, "x", KEY, format="bmp")
    assert stegra.hide(cover, "x", KEY, format="bmp", strip_metadata=True).format == "bmp"


def test_a_revealed_picture_can_be_hidden_again():
    revealed = stegra.reveal(stegra.hide_image(photo(size=(64, 64)), photo("chelsea", (64, 64)), KEY).data, KEY)
    again = stegra.hide(photo(size=(512, 512)), revealed, KEY, allow_detectable=True)
    assert stegra.reveal(again.data, KEY).files == revealed.files == {"picture.png": revealed.data}


def test_a_picture_is_written_in_the_format_that_its_name_asks_for(command):
    photo().save("cover.png")
    photo("chelsea").save("secret.png")
    assert "PSNR over RGB" in command("hide-image", "cover.png", "secret.png", "-o", "out.png").stdout
    assert "converted" in command("reveal", "out.png", "-o", "back.jpg").stdout
    assert Image.open("back.jpg").format == "JPEG"
    assert "converted" not in command("reveal", "out.png", "-o", "back.png").stdout
    assert json.loads(command("compare", "back.jpg", "back.png", "--json").stdout)["psnr"] > 35
    assert "cannot be written" in command("reveal", "out.png", "-o", "back.gif", status=1).stderr
    command("hide", "cover.png", "--text", "no picture", "-o", "text.png")
    command("reveal", "text.png", "-o", "text.jpg")
    assert Path("text.jpg").read_text() == "no picture"
    assert pixels(Path("back.png").read_bytes()).shape == (128, 160, 3)
