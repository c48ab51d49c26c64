import math

import numpy as np
import pytest
from PIL import ImageOps
from samples import KEY, exif, opened, photo, pixels, saved, with_alpha

import stegra

COVER, SECRET = photo("coffee", (256, 256)), photo("chelsea", (256, 256))
both = pytest.mark.parametrize("method", ["coded", "stegot"])


def trip(cover, secret, method="coded", **options):
    stego = stegra.hide_image(cover, secret, KEY, method, **options)
    return stego, stegra.reveal_image(stego.data, KEY)


@pytest.mark.parametrize(("method", "least"), [("coded", 52), ("stegot", 47)])
def test_a_picture_hides_in_one_of_its_own_size_and_the_figures_are_true(method, least):
    stego, back = trip(COVER, SECRET, method)
    hidden, recovered = stegra.compare(COVER, stego.data), stegra.compare(SECRET, back)
    assert min(hidden.psnr_y, recovered.psnr_y) > least
    assert (stego.stego_psnr, stego.secret_psnr) == pytest.approx((hidden.psnr, recovered.psnr))
    assert opened(stegra.reveal(stego.data, KEY).data).tobytes() == back.tobytes()
    with pytest.raises(stegra.NoMessageError):
        stegra.reveal_image(stego.data, stegra.Key())


@both
@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_shape_grey_alpha_and_rotation_survive(method, mode):
    secret = photo("chelsea", (301, 157), mode[:-1] if mode.endswith("A") else mode)
    file = saved(with_alpha(secret) if mode.endswith("A") else secret, exif=exif())
    _, back = trip(photo("coffee", (205, 190)), file, method)
    upright = ImageOps.exif_transpose(opened(file))
    assert (back.mode, back.size) == (mode, (157, 301))
    assert stegra.compare(upright, back).psnr > 30
    if mode.endswith("A"):
        assert np.mean(np.abs(np.asarray(back)[..., -1].astype(int) - np.asarray(upright)[..., -1])) < 2


@both
@pytest.mark.parametrize(
    "cover",
    [
        photo("coffee", (256, 256), "L"),
        with_alpha(COVER),
        saved(COVER, "JPEG"),
        np.asarray(photo("coffee", (256, 256), "L")).astype(np.uint16) * 255,
    ],
    ids=["grey", "alpha", "jpeg", "16-bit"],
)
def test_other_covers(method, cover):
    stego, back = trip(cover, SECRET, method)
    assert stego.format == "png"
    assert min(stegra.compare(cover, stego.data).psnr, stegra.compare(SECRET, back).psnr) > 33
    if getattr(cover, "mode", "") == "RGBA":
        assert (pixels(stego.data)[:, :64] == np.asarray(cover)[:, :64]).all()


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize(("method", "least"), [("coded", 42), ("stegot", 36)])
def test_a_cover_that_is_half_white_or_black(method, least, level):
    cover = np.array(COVER)
    cover[:128] = level
    stego, _ = trip(cover, SECRET, method)
    assert min(stego.stego_psnr, stego.secret_psnr) > least


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_a_small_picture_is_hidden_as_its_own_file(format):
    cover, secret = saved(photo(size=(512, 512)), format, quality=95), saved(photo("chelsea", (64, 48)), "JPEG")
    stego, _ = trip(cover, secret)
    assert (stego.format, stego.method, stego.secret_psnr) == (
        format.lower(),
        stegra.hide(cover, secret, KEY).method,
        math.inf,
    )
    assert stegra.reveal(stego.data, KEY).data == secret


def test_a_jpeg_output_gets_as_much_of_the_picture_as_the_safe_rate_allows():
    stego, back = trip(saved(photo(size=(512, 512)), "JPEG", quality=95), SECRET, format="jpeg")
    assert 0.35 < stego.rate <= 0.4
    assert stegra.compare(SECRET, back).psnr > 28


def test_balance_moves_the_error_and_lossless_is_exact():
    plain, favoured = trip(COVER, SECRET)[0], trip(COVER, SECRET, balance=4)[0]
    assert favoured.secret_psnr > plain.secret_psnr + 0.5
    assert favoured.stego_psnr < plain.stego_psnr - 0.5
    assert trip(COVER, with_alpha(SECRET), lossless=True)[1].tobytes() == with_alpha(SECRET).tobytes()
    with pytest.raises(stegra.CapacityError, match="needs"):
        trip(photo(size=(64, 64)), SECRET, lossless=True)


def test_a_much_larger_secret_is_shrunk_and_the_user_is_told():
    stego, back = trip(photo(size=(64, 64)), photo("chelsea", (900, 600)))
    assert back.size == (900, 600)
    assert any("shrunk" in note for note in stego.notes)


def test_what_is_not_a_picture_is_not_revealed_as_one():
    with pytest.raises(stegra.InputError, match="not a picture"):
        stegra.reveal_image(stegra.hide(COVER, "text", KEY).data, KEY)


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_cover_that_vetting_crops_is_measured_on_what_is_left(orientation):
    first = opened(saved(photo(size=(512, 512)), "JPEG", quality=60)).crop((3, 5, 512, 500))
    cover = saved(first, "JPEG", quality=95, exif=exif(orientation))
    stego, _ = trip(cover, saved(photo("chelsea", (24, 16)), "JPEG"))
    assert any("by cropping" in note for note in stego.notes)
    assert stego.stego_psnr > 33
