import json

import numpy as np
import ot
import plain_reader
import pytest
import torch
from PIL import Image
from samples import KEY, photo, pixels, plain, saved

import stegra
from stegra.forensics import pixel_tools
from stegra.imaging import files
from stegra.nets.stegot import mending, rounding, tiles
from stegra.nets.stegot.published import Published
from stegra.nets.stegot.shortcut import WithShortcut
from stegra.nets.stegot.transport import Mcot, exact_transport
from stegra.research.evaluation.picture_arms import damaged
from stegra.research.training.stegot import RoundTrip, charbonnier
from stegra.schemes import beacon
from stegra.schemes.pictures.stegot import models

COVER, SECRET = photo("coffee", (256, 256)), photo("chelsea", (256, 256))
EDITS = ["noise of σ = 1", "a sixteenth blanked", "turning by 5° and back"]


def trip(cover, secret, **options):
    stego = stegra.hide_image(cover, secret, KEY, "stegot", **options)
    return stego, stegra.reveal_image(stego.data, KEY)


def edited(stego, edit=EDITS[0]):
    return dict(damaged(pixels(stego.data), np.random.default_rng(0)))[edit]


@pytest.fixture(scope="module")
def stego():
    return trip(COVER, SECRET)[0]


def test_the_default_model_beats_the_first_on_both_images(stego):
    first, recovered = trip(COVER, SECRET, weights=models.FIRST_WEIGHTS)
    assert stegra.compare(COVER, stego.data).psnr_y > stegra.compare(COVER, first.data).psnr_y + 1
    assert (
        stegra.compare(SECRET, stegra.reveal_image(stego.data, KEY)).psnr_y
        > stegra.compare(SECRET, recovered).psnr_y + 1
    )
    assert stegra.reveal(edited(first), KEY).damaged


@pytest.mark.parametrize(("edit", "least"), list(zip(EDITS, (26, 28, 22), strict=True)))
def test_an_edited_image_gives_a_damaged_picture_for_the_right_key_alone(stego, edit, least):
    file = edited(stego, edit)
    picture = stegra.reveal_image(file, KEY)
    assert picture.info["damaged"]
    assert stegra.compare(SECRET, picture).psnr_y > least
    with pytest.raises(stegra.NoMessageError):
        stegra.reveal(file, stegra.Key())


def test_patches_that_paint_only_touches_are_not_trusted(stego):
    samples = pixels(stego.data).copy()
    samples[23:41, 16:40] = samples[23:41, 16:40].mean((0, 1))
    patches = tiles.patches(samples)
    is_intact = mending.intact(patches.flatten(0, 1), torch.ones(patches[..., 0].numel(), 64)).view(patches.shape[:2])
    assert not is_intact[2:6, 2:5].any()
    assert is_intact[8:].float().mean() > 0.99


def test_inspect_finds_the_header_without_a_key(stego, monkeypatch):
    monkeypatch.setattr(pixel_tools, "likeliest", lambda bitmap: None)
    assert [stegra.inspect(image).suspicious for image in (stego.data, COVER)] == [True, False]


@pytest.mark.parametrize("channel", range(3))
def test_one_changed_sample_is_damage_and_saving_again_is_not(stego, channel):
    samples = pixels(stego.data).copy()
    assert not stegra.reveal(saved(samples, "BMP"), KEY).damaged
    samples[100, 100, channel] ^= 1
    assert stegra.reveal(samples, KEY).damaged


def test_the_command_says_that_a_picture_is_damaged(stego, command, tmp_path):
    (tmp_path / "in").mkdir()
    stego = stegra.hide_image(COVER, SECRET, "correct horse", "stegot")
    (tmp_path / "in/edited.png").write_bytes(edited(stego))
    for source in ("in/edited.png", "in"):
        done = command("reveal", source, "--list", "--quiet", "--json")
        assert "the picture is damaged" in done.stderr
        assert np.ravel(json.loads(done.stdout))[0]["damaged"]


@pytest.mark.parametrize("count", [1, 3])
def test_a_damaged_picture_opens_for_each_recipient(count, tmp_path):
    identities = [stegra.Identity() for _ in range(count)]
    stego = stegra.hide_image(COVER, SECRET, [identity.recipient for identity in identities], "stegot")
    assert all(stegra.reveal(edited(stego), identity).damaged for identity in identities)
    (tmp_path / "edited.png").write_bytes(edited(stego))
    assert plain_reader.open_beacon(tmp_path / "edited.png", plain(identities[-1]))[:5] == b"\4\1\0\1\0"
    with pytest.raises(stegra.NoMessageError):
        stegra.reveal(edited(stego), stegra.Identity())


def test_the_user_is_told_if_the_header_will_not_survive(stego):
    small = trip(photo("coffee", (128, 128)), SECRET)[0]
    for_many = stegra.hide_image(COVER, SECRET, [stegra.Identity() for _ in range(4)], "stegot")
    assert [any("will not be found" in note for note in one.notes) for one in (stego, small, for_many)] == [
        False,
        True,
        True,
    ]


def test_a_picture_does_not_outlive_the_message_that_replaces_it(stego):
    with pytest.raises(stegra.OccupiedError):
        stegra.hide(edited(stego), "new", KEY)
    new = stegra.hide(stego.data, "new", KEY, replace=True)
    assert "the cover's StegOT picture was erased" in new.notes
    assert stegra.reveal(new.data, KEY).text == "new"
    assert not beacon.is_in(files.read(new.data, "png"))


def test_the_simulated_rounding_errors_are_distributed_as_the_real_ones():
    model, _ = models.load(models.DEFAULT_WEIGHTS)
    patches = tiles.patches(np.asarray(SECRET)).float()[None]
    metric = model.rounding_metric(model.payload(patches, patches)[0].flatten(1, 2))
    torch.manual_seed(0)
    exact = 100 + 50 * torch.rand(8000, 192)
    real = torch.from_numpy(rounding.Rounder(metric[0], model.unread())(exact.numpy())) - exact
    simulated = rounding.simulated_errors(metric, 8000)[0]
    for reading in (torch.eye(192), model.basis):
        torch.testing.assert_close((simulated @ reading).std(0), (real @ reading).std(0), rtol=0.06, atol=0)


def test_a_folded_slot_moves_the_cover_by_at_most_half_a_period_and_reads_as_a_plain_one():
    model, _ = models.load(models.DEFAULT_WEIGHTS)
    secret = tiles.patches(np.asarray(SECRET)).float()[None]
    payload = model.payload(secret, secret)[0]
    busy = 128 + 30 * torch.randn(secret.shape, generator=torch.Generator().manual_seed(0))
    slots = model.read(model.filled(busy, payload))
    moves = (slots - model.read(busy))[..., -len(model.log_ranges) :].abs().amax((0, 1, 2))
    assert (moves < model.log_ranges.exp() + 1.01).all()
    assert (model.restore(slots)[0] - model.restore(payload)[0]).abs().max() < 0.5


@pytest.mark.parametrize("architecture", [WithShortcut, Published])
def test_a_training_step_never_leaves_its_device(architecture):
    """A meta tensor has no values, so it refuses to be copied to the CPU or mixed with what is there."""
    model = architecture("small").to("meta")
    cover, secret = torch.empty(2, 2, 32, 32, 192, device="meta")
    stego, recovered, transport = RoundTrip(model)(cover, secret)
    (charbonnier(stego + recovered, model.colour_metric) + transport).backward()
    assert all(parameter.grad is not None for parameter in model.parameters())


def test_a_picture_reveals_on_a_device_that_computes_less_exactly(stego, monkeypatch):
    """Only the U-Nets run on a GPU, where convolutions may have as few digits as here."""
    exact = stegra.reveal_image(stego.data, KEY)
    revealer = models.load(models.DEFAULT_WEIGHTS)[0].revealer
    monkeypatch.setattr(revealer, "forward", torch.autocast("cpu", torch.bfloat16)(revealer.forward))
    assert 55 < stegra.compare(exact, stegra.reveal_image(stego.data, KEY)).psnr < np.inf


def test_tiles_leave_no_seams():
    secret = photo("chelsea", (600, 264))
    error = np.square(np.asarray(trip(photo("coffee", (600, 264)), secret)[1]) - np.asarray(secret, float)).mean(
        axis=(0, 2)
    )
    for _, cut, _ in tiles._tiles(75)[1:]:
        assert error[8 * cut - 8 : 8 * cut + 8].mean() < 1.3 * error[8 * cut - 40 : 8 * cut + 40].mean()


def test_a_wrong_key_shows_nothing_and_nor_does_the_difference():
    (model, _), usable = models.load(models.DEFAULT_WEIGHTS), np.arange(1024)
    stego = tiles.conceal(model, np.asarray(COVER), usable, np.asarray(SECRET), b"right")
    wrong = stegra.compare(SECRET, tiles.recover(model, stego, usable, (32, 32), b"wrong"))
    assert wrong.psnr < 17
    assert wrong.ssim < 0.2
    difference = Image.fromarray(np.abs(stego - np.asarray(COVER, np.float32)).mean(axis=2)).reduce(8)
    assert abs(np.corrcoef(np.ravel(difference), np.ravel(SECRET.convert("L").reduce(8)))[0, 1]) < 0.3


def test_the_shipped_path_runs_through_the_transport(monkeypatch):
    calls, forward = [], Mcot.forward
    monkeypatch.setattr(Mcot, "forward", lambda self, latent: calls.append(self) or forward(self, latent))
    trip(COVER, SECRET)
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


@pytest.mark.parametrize("architecture", [WithShortcut, Published])
def test_the_paper_s_preset_has_the_paper_s_size(architecture):
    with torch.device("meta"):
        assert sum(parameter.numel() for parameter in architecture("paper").hider.parameters()) == pytest.approx(
            17.5e6, rel=0.05
        )
