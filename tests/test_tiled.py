"""The tiled robust scheme. benchmarks/robustness.py measures it; these hold each of its abilities to one photo."""

from random import Random
from unittest import mock

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps
from samples import IDENTITY, KEY, exif, noise, opened, photo, pixels, saved

import stegra
from stegra.coding import correction
from stegra.schemes.robust.tiled import frame, tile

SECRET = noise(200)
COVER = saved(photo("coffee", (1440, 960)), "JPEG", quality=92, exif=exif(1))


def hidden(cover, secret=SECRET, credential=KEY, **options):
    """Survival is a chance, so the salt is seeded."""
    with mock.patch("stegra.schemes.robust.writing.SystemRandom", lambda: Random(0)):
        stego = stegra.hide(cover, secret, credential, robust=True, **options)
    assert stego.scheme == "tiled"
    return stego


@pytest.fixture(scope="module")
def stego():
    return hidden(COVER, keep_location=True)


def sent(image):
    image = image.copy()
    image.thumbnail((1080, 1080), Image.Resampling.LANCZOS)
    return opened(saved(image, "JPEG", quality=70))


def with_sticker(image):
    image = image.copy()
    ImageDraw.Draw(image).ellipse((300, 200, 720, 620), "gold")
    return image


def in_a_page(image, page):
    ImageDraw.Draw(page).text((40, 40), 70 * (6 * "some words " + "\n"), "grey", font_size=30)
    page.paste(sent(image).resize((1020, 680), Image.Resampling.BICUBIC), (75, 413))
    return page


def in_a_feed(image):
    page = in_a_page(image, Image.new("RGB", (1170, 2532), "white"))
    page.paste(photo("astronaut", (1020, 1020)), (75, 1300))
    return page


def photographed(image):
    aslant = image.transform(
        (1800, 1300), Image.Transform.PERSPECTIVE, (1.05, 0.06, -230, -0.03, 1.1, -150, 4e-5, 7e-5), 3
    )
    return aslant.filter(ImageFilter.GaussianBlur(0.8))


EDITS = {
    "one row off": lambda image: image.crop((0, 1, *image.size)),
    "webp": lambda image: opened(saved(image, "WEBP", quality=75)),
    "cropped, sent": lambda image: sent(image.crop((377, 211, 1395, 890))),
    "sent, cropped": lambda image: sent(image).crop((3, 5, 543, 720)),
    "turned a little": lambda image: sent(image.rotate(3, Image.Resampling.BICUBIC)),
    "turned far and mirrored": lambda image: sent(ImageOps.mirror(image).rotate(117, Image.Resampling.BICUBIC, True)),
    "stretched": lambda image: sent(image.resize((1200, 1080))),
    "brighter and grey": lambda image: sent(ImageEnhance.Brightness(image).enhance(1.2).convert("L")),
    "less contrast": lambda image: sent(ImageEnhance.Contrast(image).enhance(0.8)),
    "sticker": lambda image: sent(with_sticker(image)),
    "screenshot beside another photo": in_a_feed,
    "screenshot on a wallpaper": lambda image: in_a_page(image, photo("chelsea", (1170, 2532))),
    "photographed": photographed,
}


@pytest.mark.parametrize("edit", EDITS)
def test_the_message_survives(stego, edit):
    assert stegra.reveal(saved(EDITS[edit](opened(stego.data)), "BMP"), KEY).data == SECRET


def test_the_photo_keeps_its_looks_tables_and_metadata(stego):
    assert stegra.compare(COVER, stego.data).psnr > 42
    assert opened(stego.data).quantization == opened(COVER).quantization
    assert opened(stego.data).info["exif"] == opened(COVER).info["exif"]


def test_the_result_says_what_it_survives_and_that_anyone_can_tell(stego):
    assert stego.survives.endswith("a screenshot and a crop to half")
    assert "Anyone can tell" in " ".join(stego.advice())


def test_inspect_finds_it_even_in_a_screenshot(stego):
    for image in (stego.data, saved(in_a_feed(opened(stego.data)), "JPEG", quality=80)):
        assert [finding.kind for finding in stegra.inspect(image).findings] == ["robust"]


def test_a_failure_names_its_cause(stego):
    with pytest.raises(stegra.NoMessageError, match="robust message, but the passphrase is wrong"):
        stegra.reveal(stego.data, stegra.Key())
    with pytest.raises(stegra.NoMessageError, match="too little of it"):
        stegra.reveal(saved(sent(opened(stego.data)), "JPEG", quality=30), KEY)


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (97, 97), (100, 4000), (900, 900)])
def test_a_flat_or_repeating_image_of_any_shape_holds_nothing(size):
    bricks = np.tile(np.asarray(photo(size=(130, 130), mode="L")), (31, 24))[: size[1], : size[0]]
    for image in (np.zeros_like(bricks), bricks):
        with pytest.raises(stegra.NoMessageError, match="holds no message"):
            stegra.reveal(saved(image, "BMP"), KEY)


def test_a_sky_changes_faintly_and_white_or_clear_pixels_not_at_all():
    cover = np.array(photo("coffee", (1200, 900), "RGBA"))
    cover[:200, :, :3] = np.linspace(150, 200, 1200)[:, None]
    cover[800:, :600], cover[800:, 600:, 3] = 255, 0
    change = pixels(hidden(cover, "at noon").data) - cover.astype(float)
    assert change[:180, :, :3].std() < 0.85
    assert not change[820:, :580].any()
    assert not change[800:, 600:].any()


def test_a_photo_that_brightening_would_turn_white_is_still_tiled():
    pale = np.asarray(photo("chelsea", (1400, 900))) // 8 + 215
    assert stegra.reveal(pixels(hidden(pale, "at noon").data)[200:, 300:], KEY).text == "at noon"


def test_a_recipient_gets_it_and_a_public_key_alone_notices_the_mark():
    data = hidden(COVER, "at noon", IDENTITY.recipient).data
    assert stegra.reveal(pixels(data)[100:, 300:], [stegra.Identity(), IDENTITY]).text == "at noon"
    with pytest.raises(stegra.InputError, match="may be for this recipient"):
        stegra.hide(data, "new", IDENTITY.recipient)


def test_another_robust_message_replaces_it_only_on_request(stego):
    cropped, other = saved(opened(stego.data).crop((200, 100, 1400, 900)), "JPEG", quality=92), stegra.Key()
    with pytest.raises(stegra.InputError, match="another would destroy it"):
        stegra.hide(cropped, "new", other, robust=True)
    replaced = hidden(cropped, "new", other, replace=True).data
    assert stegra.reveal(saved(sent(opened(replaced))), other).text == "new"
    with pytest.raises(stegra.NoMessageError):
        stegra.reveal(replaced, KEY)


def test_an_ordinary_message_erases_it_on_request_and_spares_someone_else_s(stego):
    with pytest.raises(stegra.InputError, match="under this passphrase"):
        stegra.hide(stego.data, "new", KEY)
    replaced = stegra.hide(stego.data, "new", KEY, replace=True).data
    assert stegra.compare(COVER, replaced).psnr > 40
    with pytest.raises(stegra.NoMessageError, match="holds no message"):
        stegra.reveal(saved(opened(replaced), "BMP"), KEY)
    assert stegra.reveal(stegra.hide(stego.data, "new", stegra.Key(), replace=True).data, KEY).data == SECRET


def test_each_frame_has_a_fresh_salt():
    first, second = (frame.sealed(b"\1x", 104, KEY, Random(seed)) for seed in (1, 2))
    assert np.mean(np.frombuffer(first, np.uint8) == np.frombuffer(second, np.uint8)) < 0.1


@pytest.mark.parametrize("size", frame.SIZES)
def test_a_full_frame_decodes_just_above_the_ratio_that_hide_counts_on(size):
    payload = noise(size - frame.overhead(0))
    assert frame.size_for(len(payload), 0) == size != frame.size_for(len(payload) + 1, 0)
    word = frame.encoded(frame.sealed(payload, size, KEY, Random(0)))
    signal = (1 - 2.0 * word) * 10 ** ((frame.least_snr(size) + 0.3) / 20)
    for seed in range(3):
        received = signal + np.random.default_rng(seed).normal(size=tile.CODED)
        assert frame.opened(frame.decoded(received), KEY).payload == payload


def test_the_list_decoder_finds_the_likeliest_word_of_all():
    frozen, random = correction.frozen_outputs(32, 6), np.random.default_rng(0)
    words = np.array([correction.encode(number >> np.arange(6) & 1, frozen) for number in range(64)])
    for llrs in random.normal(size=(20, 32)):
        assert np.array_equal(correction.likeliest_words(llrs, frozen, 64)[0], words[np.argmin(words @ llrs)])
