"""The default limit, and the advice that comes from the same calibration."""

import json
import re

import numpy as np
import pytest
from samples import KEY, folder_of_photos, noise, photo, saved

import stegra
from stegra import carriers
from stegra.imaging.cover import CoverOptions, open_cover
from stegra.imaging.formats.jpeg import Jpeg
from stegra.methods import detectability, registry, room
from stegra.methods.costs import uniward
from stegra.support.checkpoints import SHIPPED


def grain(side, deviation=6):
    return np.random.default_rng(0).normal(128, deviation, (side, side)).clip(0, 255).astype(np.uint8)


def limit_of(cover):
    method = registry.METHODS["balanced"]
    return detectability.limits(method.carrier(open_cover(cover, CoverOptions()).file), method)[0]


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_the_limit_grows_as_the_square_root_of_the_size(format):
    small, large = (limit_of(saved(grain(side, 3), format, quality=92)) for side in (1000, 2000))
    assert 1.9 < large / small < 2.6


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_texture_makes_room(format):
    calm, busy = (limit_of(saved(grain(700, deviation), format, quality=92)) for deviation in (3, 9))
    assert busy > 1.5 * calm


def test_a_finer_quantisation_makes_room():
    coarse, fine = (limit_of(saved(grain(700), "JPEG", quality=quality)) for quality in (80, 95))
    assert fine > 1.5 * coarse


def test_a_mosaic_of_patches_tells_a_large_jpeg_s_room(monkeypatch):
    carrier = carriers.of(Jpeg(saved(photo("coffee", (1600, 1200)), "JPEG", quality=90)))
    sampled = room.room(carrier)
    monkeypatch.setattr(room, "_sampled_costs", lambda *component: uniward.j_uniward(*component).ravel()[::7])
    assert sampled == pytest.approx(room.room(carrier), rel=0.15)


@pytest.fixture(scope="module", params=["JPEG", "PNG"])
def cover(request):
    colours = np.asarray(photo("chelsea", (900, 700))) * 0.8 + grain(900, 0.6)[:700, :, None] - 110
    return saved(colours.astype(np.uint8), request.param, quality=92)


def test_past_the_limit_the_error_offers_an_album_or_consent(cover):
    limit, more = stegra.capacity(cover), stegra.capacity(cover, allow_detectable=True)
    assert 0 < 1.2 * limit < more
    with pytest.raises(stegra.CapacityError, match="default limit") as refusal:
        stegra.hide(cover, noise(limit + 400), KEY)
    assert re.search("--spread.*--allow-detectable", refusal.value.hint)
    for option in ({"allow_detectable": True}, {"max_rate": 0.4}):
        assert stegra.reveal(stegra.hide(cover, noise(limit + 400), KEY, **option).data, KEY).data == noise(limit + 400)


def test_the_advice_follows_the_payload(cover):
    limit = stegra.capacity(cover)
    advice = [stegra.hide(cover, noise(int(share * limit)), KEY, max_rate=9).detection for share in (0.1, 1, 1.4, 2.4)]
    assert [words.split(":")[0] for words in advice] == [
        "very hard to detect",
        "hard to detect",
        "detectable",
        "easy to detect",
    ]
    assert "50 to 65%" in advice[1]
    assert min(map(int, re.findall(r"\d+", " ".join(advice)))) == 50


def test_a_weaker_method_may_fill_the_limit_and_is_told_what_that_means(cover):
    plain = "j-uniward" if cover.startswith(b"\xff") else "hill"
    assert stegra.capacity(cover, plain) == stegra.capacity(cover)
    assert stegra.hide(cover, noise(stegra.capacity(cover)), KEY, plain).detection.startswith("easy to detect")


def test_no_figure_is_quoted_for_other_weights_or_costs():
    cover = saved(grain(256), "JPEG", quality=92)
    assert "%" in stegra.hide(cover, "x", KEY, "learned").detection
    for choice in (
        {"method": "learned", "weights": SHIPPED / "learned-jpeg.safetensors"},
        {"method": "learned:untrained"},
        {"method": lambda coefficients, table: np.ones(coefficients.shape)},
    ):
        assert "%" not in stegra.hide(cover, "x", KEY, **choice).detection


@pytest.mark.parametrize(("format", "mode"), [("jpeg", "RGB"), ("png", "L"), ("png", "RGB")])
def test_every_method_is_calibrated(format, mode):
    file = open_cover(saved(photo(mode=mode)), CoverOptions(format)).file
    for method in (method for method in registry.METHODS.values() if method.suits(file)):
        assert detectability.is_measured(method, method.carrier(file)), method.name


def test_capacity_gives_both_figures(cover, command, tmp_path):
    (tmp_path / "cover").write_bytes(cover)
    (row,) = json.loads(command("capacity", "cover", "--json").stdout)
    assert row["bytes"] == stegra.capacity(cover)
    assert row["detectable_bytes"] == stegra.capacity(cover, allow_detectable=True)
    assert f"{row['detectable_bytes']:,} with --allow-detectable" in command("capacity", "cover").stdout


def test_a_picture_may_pass_the_limit_and_is_told_so(cover):
    stego = stegra.hide_image(cover, photo("astronaut", (700, 700)), KEY, format="jpeg" if cover[0] == 255 else None)
    assert "hard to detect" not in stego.detection
    assert "detect" in stego.detection


def test_evaluate_fills_each_cover_to_its_limit(tmp_path):
    photos = folder_of_photos(tmp_path / "photos", 2, 90)
    for row in stegra.evaluate(photos, "default", 1, detectors="none", of_limit=True).images:
        cover = photos / row["image"]
        assert stegra.hide(cover, noise(int(row["bytes"])), KEY).data
        with pytest.raises(stegra.CapacityError):
            stegra.hide(cover, noise(int(row["bytes"]) + 1), KEY)
