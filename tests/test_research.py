"""What researchers bring, and the parts that they can take."""

import json
import sys
from pathlib import Path

import conseal
import numpy as np
import pytest
import torch
from PIL import Image
from samples import KEY, folder_of_photos, noise, photo, pixels, saved
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

import stegra
from stegra import research
from stegra.methods.registry import METHODS
from stegra.research.evaluation import fingerprints
from stegra.research.steganalysis import classifier
from stegra.research.steganalysis.performance import Roc
from stegra.research.steganalysis.registry import DETECTORS
from stegra.schemes.registry import SCHEMES
from stegra.support import processes
from stegra.support.checkpoints import SHIPPED

GREY = np.asarray(photo("coffee", (200, 160), "L"))
JPEG = saved(photo(size=(256, 256)), "JPEG", quality=90)


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return folder_of_photos(tmp_path_factory.mktemp("research") / "photos", 24, 96)


@pytest.fixture
def in_this_process(monkeypatch):
    """Workers take a second to start. Gives the number of images that each run worked on."""
    totals = []

    def run_all(function, items, total, cluster=None):
        totals.append(total)
        yield from map(function, items)

    monkeypatch.setattr(processes, "run_all", run_all)
    return totals


def uniform(numbers, table=None):
    return np.ones(numbers.shape)


def roughness(sample):
    """Changes everywhere make the channels' finest detail disagree."""
    detail = np.diff(np.diff(sample.pixels.astype(float) @ [1, -2, 1], 2, axis=0), 2, axis=1)
    return np.log(np.quantile(np.abs(detail), [0.3, 0.5, 0.7]) + 1)


def test_each_registry_s_entries_load_under_their_names():
    assert [one.name for one in (*METHODS.values(), *DETECTORS.values())] == [*METHODS, *DETECTORS]
    assert all(hasattr(scheme, "find") for scheme in SCHEMES.values())
    assert len(list(Path(stegra.__file__).parent.glob("*.py"))) <= 6


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_a_cost_function_decides_where_and_which_way(scale):
    def only_raise_the_left(image):
        raising = np.full(image.shape, np.inf)
        raising[:, :100] = scale
        image[:] = 0
        return raising, np.full(image.shape, np.inf)

    secret = noise(stegra.capacity(GREY, only_raise_the_left) // 4)
    stego = stegra.hide(GREY, secret, KEY, only_raise_the_left)
    change = pixels(stego.data).astype(int) - GREY
    assert (change.min(), change.max(), change[:, 100:].any()) == (0, 1, False)
    assert (stego.method, stegra.reveal(stego.data, KEY).data) == ("only_raise_the_left", secret)
    assert "not measured" in stego.detection


def test_on_a_jpeg_it_is_called_for_each_component_and_may_be_nsf5():
    calls = []

    def nsf5(coefficients, table):
        calls.append((coefficients.shape, table.shape))
        return np.where(coefficients < 0, 1, np.inf), np.where(coefficients > 0, 1, np.inf)

    stego = stegra.hide(JPEG, noise(300), KEY, nsf5)
    assert calls == [((32, 32, 8, 8), (8, 8)), *2 * [((16, 16, 8, 8), (8, 8))]]
    assert stegra.reveal(stego.data, KEY).data == noise(300)
    before, after = (research.Sample.of(data).coefficients[0] for data in (JPEG, stego.data))
    assert set(np.unique(np.abs(after) - np.abs(before))) == {-1, 0}


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda image: np.ones(7), "shape"),
        (lambda image: -np.ones(image.shape), "negative"),
        (lambda image: np.full(image.shape, np.nan), "not a number"),
        (lambda image: "cheap", "not an array"),
        (lambda coefficients, table: coefficients, "does not take"),
        ("nowhere:costs", "cannot load"),
    ],
)
def test_a_wrong_cost_function_is_told_why(function, reason):
    with pytest.raises(stegra.InputError, match=reason):
        stegra.hide(GREY, "x", KEY, function)


def test_costs_and_probabilities_are_conseal_s():
    ours, theirs = research.costs(GREY, "hill"), conseal.hill.compute_cost_adjusted(GREY)
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(one[other < 1e9], other[other < 1e9], rtol=1e-3)
    assert np.isinf(ours[0][GREY == 255]).all()
    expected, _ = conseal.simulate._ternary.probability(theirs, 0.4, GREY.size)
    np.testing.assert_allclose(research.change_probabilities(ours, 0.4 * GREY.size), expected, atol=2e-3)
    assert [research.costs(JPEG, component=index)[0].shape for index in (0, 2)] == [(32, 32, 8, 8), (16, 16, 8, 8)]
    with pytest.raises(stegra.InputError, match="no fixed costs"):
        research.costs(GREY, "learned")


def test_the_coder_alone_costs_little_more_than_the_simulator():
    costs, message = research.costs(GREY), noise(1000)
    simulated, stego = research.simulate(costs, 8000, seed=0), research.embed(GREY, costs, message)
    assert research.extract(stego, 1000) == message
    assert abs(simulated.mean()) < 0.005
    spent = [
        costs[0][change > 0].sum() + costs[1][change < 0].sum() for change in (simulated, stego.astype(int) - GREY)
    ]
    assert 0.97 < spent[1] / spent[0] < 1.15
    with pytest.raises(stegra.CapacityError):
        research.embed(GREY[:8, :8], np.ones((8, 8)), message)


def test_feature_extractors():
    assert (research.srm_features(GREY).shape, research.dctr_features(JPEG).shape) == ((17420,), (16000,))


def test_the_measures_of_a_detector():
    scores = np.random.default_rng(0).normal([0, 1], size=(4000, 2))
    roc = Roc.of(scores)
    assert roc.p_e == pytest.approx(0.3085, abs=0.015)  # Φ(−½)
    assert roc.auc == pytest.approx(roc_auc_score([0, 1] * 4000, scores.ravel()))
    across = np.linspace(0, 1, 200_001)
    up = np.interp(across, roc.false_positives, roc.true_positives)
    assert roc.weighted_auc == pytest.approx(np.mean(2 * np.minimum(up, 0.4) + np.maximum(up - 0.4, 0)) / 1.4, abs=1e-4)
    assert [Roc.of(np.array(one)).weighted_auc for one in ([[0, 1]], [[0, 0]])] == pytest.approx([1, 0.5857], abs=1e-4)


class Mean(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.classes = torch.nn.Linear(1, 2)

    def forward(self, images):
        return self.classes(images.mean((2, 3)) / 255)


def test_own_detectors_judge_own_costs(photos, in_this_process):
    module = Mean()
    start = module.classes.weight.clone()
    detectors = [
        research.FeatureDetector(roughness, LogisticRegression()),
        research.FeatureDetector(roughness, GaussianNB(), "bayes"),
        research.NetworkDetector(module, steps=3),
        SHIPPED / "xunet-blocks.safetensors",
    ]
    evaluation = stegra.evaluate(photos, [uniform, "hill"], 0.6, detectors=detectors, limit=12, steps=3)
    crude, hill = evaluation.summary
    assert (crude["method"], crude["exact"]) == ("uniform", 1)
    assert crude["auc_roughness"] > hill["auc_roughness"]
    assert {
        f"{measure}_{name}" for measure in ("accuracy", "p_e", "weighted_auc") for name in evaluation.detectors
    } < set(crude)
    scores = [(row["cover_score_bayes"], row["stego_score_bayes"]) for row in evaluation.images[:12]]
    assert crude["auc_bayes"] == pytest.approx(roc_auc_score([0, 1] * 12, np.ravel(scores)))
    assert module.classes.weight.equal(start)
    for words in (
        "LogisticRegression()",
        "the network Mean",
        "xunet-blocks",
        str(photos),
        evaluation.study["version"],
        "ROC",
    ):
        assert words in evaluation.html()


def test_the_command_takes_a_module_s_costs_and_detector(photos, command, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my_ideas.py").write_text(
        "import numpy as np\ndef flat(pixels): return np.ones(pixels.shape)\n"
        "def odd(sample): return [np.mean(sample.pixels % 2)]"
    )
    facts = json.loads(
        command("evaluate", photos, *["--method", "my_ideas:flat", "--detector", "my_ideas:odd", "--json"]).stdout
    )
    assert (facts["summary"][0]["method"], "p_e_odd" in facts["summary"][0]) == ("my_ideas:flat", True)
    assert (
        "my_ideas:flat"
        in command("hide", photos / "00.png", *["--text", "x", "-o", "o.png", "--method", "my_ideas:flat"]).stdout
    )


def test_pairs_that_are_saved_are_judged_alike_when_they_come_back(photos, tmp_path, in_this_process):
    ours = stegra.evaluate(photos, "uerd", 0.5, quality=85, limit=12, save_pairs=True, out=tmp_path)
    covers, stegos = tmp_path / "pairs/cover", tmp_path / "pairs/uerd-0.5"
    assert Image.open(stegos / "00.png.jpg").format == "JPEG"
    (theirs,) = stegra.evaluate(covers, stegos=stegos).summary
    assert (theirs["method"], theirs["psnr"]) == ("uerd-0.5", ours.summary[0]["psnr"])
    assert theirs["auc_features"] == pytest.approx(ours.summary[0]["auc_features"], abs=0.1)
    (stegos / "00.png.jpg").unlink()
    assert [row["image"] for row in stegra.evaluate(covers, stegos=stegos).failures] == ["00.png.jpg"]


def test_an_own_picture_method_is_measured_from_its_file_and_judged_on_request(photos, in_this_process):
    nibbles = research.PictureMethod(
        lambda cover, secret: cover & 0xF0 | secret >> 4, lambda stego: stego << 4 | 8, "nibbles"
    )
    (row,) = stegra.evaluate(photos, nibbles, detectors=[roughness], limit=12).summary
    assert (row["method"], row["secret_psnr"]) == ("nibbles", pytest.approx(34.8, abs=0.7))
    assert row["accuracy_roughness"] > 0.9
    assert not stegra.evaluate(photos, nibbles, limit=1).detectors


def test_the_cache_notices_changed_costs_code_and_weights(photos, tmp_path, monkeypatch, in_this_process):
    slope = [0]

    def costs(image):
        return 1 + slope[0] * image.astype(float)

    def changes():
        return stegra.evaluate(photos, costs, limit=2, detectors="none", out=tmp_path / "out", force=True).summary[0][
            "changes"
        ]

    package = tmp_path / "package"
    package.mkdir()
    monkeypatch.setattr(fingerprints, "_PACKAGE", package)
    first = changes()
    assert changes() == first
    slope[0] = 9
    assert changes() > first
    for name in ("hill.py", "learned.safetensors", "detectability.json"):
        (package / name).write_text("edited")
        changes()
    assert in_this_process == [2, 0, 2, 2, 2, 2]


def test_the_control_fails_if_a_detector_sees_its_test_images(photos, monkeypatch, in_this_process):
    def control():
        return stegra.evaluate(photos, "none").summary[0]

    honest = control()
    assert honest["accuracy_features_low"] < 0.5 < honest["accuracy_features_high"]
    monkeypatch.setattr(classifier, "folds", lambda scenes, count, seed: [2 * (np.arange(len(scenes)),)])
    assert control()["accuracy_features_low"] > 0.5
