import math

import numpy as np
import ot
import pytest
import torch
from PIL import Image, ImageOps
from samples import KEY, exif, opened, photo, pixels, saved, with_alpha

import stegra
from stegra.nets.stegot import tiles
from stegra.nets.stegot.model import StegOT
from stegra.nets.stegot.transport import Mcot, exact_transport
from stegra.schemes.pictures import stegot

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


def test_tiles_leave_no_seams():
    secret = photo("chelsea", (600, 264))
    error = np.square(
        np.asarray(trip(photo("coffee", (600, 264)), secret, "stegot")[1]) - np.asarray(secret, float)
    ).mean(axis=(0, 2))
    for _, cut, _ in tiles._tiles(75)[1:]:
        assert error[8 * cut - 8 : 8 * cut + 8].mean() < 1.3 * error[8 * cut - 40 : 8 * cut + 40].mean()


def test_a_wrong_key_shows_nothing_and_nor_does_the_difference():
    (model, _), usable = stegot.load(stegot.DEFAULT_WEIGHTS), np.arange(1024)
    stego = tiles.conceal(model, np.asarray(COVER), usable, np.asarray(SECRET), b"right")
    wrong = stegra.compare(SECRET, tiles.recover(model, stego, usable, (32, 32), b"wrong"))
    assert wrong.psnr < 17
    assert wrong.ssim < 0.2
    difference = Image.fromarray(np.abs(stego - np.asarray(COVER, np.float32)).mean(axis=2)).reduce(8)
    assert abs(np.corrcoef(np.ravel(difference), np.ravel(SECRET.convert("L").reduce(8)))[0, 1]) < 0.3


def test_the_shipped_path_runs_through_the_transport(monkeypatch):
    calls, forward = [], Mcot.forward
    monkeypatch.setattr(Mcot, "forward", lambda self, latent: calls.append(self) or forward(self, latent))
    trip(COVER, SECRET, "stegot")
    assert len(set(calls)) == 2


def test_the_exact_transport_agrees_with_pot():
    torch.manual_seed(0)
    latent, noise = torch.randn(1, 50, 3) ** 3, torch.randn(1, 50, 3)
    for channel in range(3):
        x, y = latent[0, :, channel : channel + 1].double().numpy(), noise[0, :, channel : channel + 1].double().numpy()
        plan = ot.emd(ot.unif(50), ot.unif(50), ot.dist(x, y))
        np.testing.assert_allclose(exact_transport(latent, noise)[0, :, channel], 50 * plan @ y[:, 0], atol=1e-6)


def test_mcot_learns_to_turn_two_peaks_into_a_gaussian():
    torch.manual_seed(0)
    mcot, latent = Mcot(1), (torch.randint(2, (1, 32, 32, 1)) * 5 - 2.5 + 0.3 * torch.randn(1, 32, 32, 1))
    optimiser, before = torch.optim.Adam(mcot.parameters(), 0.02), mcot.loss(latent).item()
    for _ in range(600):
        optimiser.zero_grad()
        mcot.loss(latent).backward()
        optimiser.step()
    assert mcot.loss(latent).item() < 0.5 * before


def test_the_paper_s_preset_has_the_paper_s_size():
    with torch.device("meta"):
        assert sum(parameter.numel() for parameter in StegOT("paper").hider.parameters()) == pytest.approx(
            17.5e6, rel=0.05
        )
