"""The lattice scheme, which takes small photos and long messages, and what both robust schemes share."""

from random import Random
from unittest import mock

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from samples import KEY, exif, noise, opened, photo, pixels, saved, with_alpha

import stegra
from stegra.schemes.robust.lattice.symbols import FRAMES, Lattice

SECRET = noise(200)


@pytest.fixture(scope="module", params=[("astronaut", (512, 512), "PNG"), ("rocket", (800, 533), "JPEG")], ids=str)
def trip(request):
    name, size, format = request.param
    cover = saved(photo(name, size), format, exif=exif(), quality=90)
    with mock.patch(
        "stegra.schemes.robust.writing.SystemRandom", lambda: Random(0)
    ):  # survival is a chance, so the nonce is seeded
        stego = stegra.hide(cover, SECRET, KEY, robust=True, keep_location=True)
    assert stego.scheme == "lattice"
    return cover, stego


def shrunk(image, resampling=Image.Resampling.LANCZOS):
    return saved(image.resize((image.width * 3 // 4, image.height * 3 // 4), resampling), "JPEG", quality=70)


SENDS = {
    "jpeg": lambda image: saved(image, "JPEG", quality=60),
    "webp": lambda image: saved(image, "WEBP", quality=75),
    "shrunk": lambda image: shrunk(image, Image.Resampling.BILINEAR),
    "twice": lambda image: shrunk(opened(shrunk(image))),
    "made upright": lambda image: saved(ImageOps.exif_transpose(image), "JPEG"),
    "mirrored and grey": lambda image: saved(ImageOps.mirror(image).convert("L")),
}


@pytest.mark.parametrize("send", SENDS)
def test_the_message_survives(trip, send):
    assert stegra.reveal(SENDS[send](opened(trip[1].data)), KEY).data == SECRET


def test_the_photo_keeps_its_looks_format_and_metadata(trip):
    cover, stego = trip
    assert stegra.compare(cover, stego.data).psnr > 38
    assert (opened(stego.data).format, opened(stego.data).info["exif"]) == (
        opened(cover).format,
        opened(cover).info["exif"],
    )


def test_a_wrong_key_or_a_crop_finds_nothing(trip):
    for image, key in ((trip[1].data, stegra.Key()), (pixels(trip[1].data)[40:], KEY)):
        with pytest.raises(stegra.NoMessageError):
            stegra.reveal(image, key)


def test_the_result_says_that_a_crop_destroys_it_and_why(trip):
    advice = " ".join(trip[1].advice())
    assert all(words in advice for words in ("no crop", "needs to be shorter", "Anyone can tell"))


def test_the_list_decoder_saves_a_near_miss():
    lattice, random = Lattice(FRAMES[2], 0, KEY.data), np.random.default_rng(0)
    sealed = noise(lattice.frame.bytes)
    moves = lattice.aim(np.zeros(lattice.frame.symbols), lattice.encode(sealed), 30) / 0.9
    ranks = []
    for _ in range(12):
        spectrum = np.zeros(512 * 512, np.float32)
        spectrum[lattice.places] = lattice.signs * (moves + random.normal(0, 5.35, len(moves)))
        found = [data for data, _, _ in lattice.decodings(spectrum)]
        ranks += [found.index(sealed)] if sealed in found else []
    assert any(ranks)


def page_of_text(paper, ink):
    page = Image.new("RGB", (900, 1200), paper)
    ImageDraw.Draw(page).text((60, 60), 40 * (7 * "some words " + "\n"), ink, font_size=20)
    return page


@pytest.mark.parametrize(
    "cover",
    [
        saved(page_of_text("white", "black")),
        saved(page_of_text("white", "black"), "JPEG"),
        saved(page_of_text("#223", "#ddd")),
        saved(np.dstack([photo(size=(600, 600)), np.pad(np.full((200, 200), 255, np.uint8), 200)])),
    ],
    ids=["page", "page as a JPEG", "dark page", "mostly clear"],
)
def test_where_a_mark_would_show_hide_refuses_and_capacity_agrees(cover):
    assert stegra.capacity(cover, robust=True) == 0
    with pytest.raises(stegra.CapacityError, match="would show"):
        stegra.hide(cover, "hi", KEY, robust=True)


def test_the_capacity_command_says_that_a_mark_would_show(command):
    page_of_text("white", "black").save("page.jpg")
    assert "page.jpg: a robust message would show" in command("capacity", "page.jpg").output


def test_the_change_keeps_out_of_smooth_places():
    cover = np.array(photo("chelsea", (640, 480)))
    cover[:160] = np.linspace(150, 200, 640)[:, None]
    change = pixels(stegra.hide(cover, SECRET, KEY, robust=True).data) - cover.astype(float)
    assert change[:140].std() < 0.5 * change[180:].std()


@pytest.mark.parametrize(("size", "least"), [((370, 370), 40), ((512, 512), 200), ((1700, 1200), 512)])
def test_what_capacity_promises_fits_and_more_is_refused(size, least):
    cover = saved(photo("coffee", size), "JPEG", quality=92)
    promised = stegra.capacity(cover, robust=True)
    files = {"a-name-of-25-letters.docx": noise(promised)}
    assert promised >= least
    assert stegra.reveal(stegra.hide(cover, files, KEY, robust=True).data, KEY).files == files
    with pytest.raises(stegra.CapacityError, match="robust"):
        stegra.hide(cover, noise(promised + 40), KEY, robust=True)


@pytest.mark.parametrize(
    "cover",
    [
        saved(with_alpha(photo(size=(512, 512)))),
        saved(photo(size=(512, 512), mode="CMYK"), "JPEG"),
        saved(photo(size=(512, 512)), "JPEG", quality=15),
    ],
    ids=["alpha", "CMYK", "coarse"],
)
def test_other_covers(cover):
    assert stegra.reveal(stegra.hide(cover, "at noon", KEY, robust=True).data, KEY).text == "at noon"
