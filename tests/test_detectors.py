import numpy as np
import pytest
from samples import photo, saved
from scipy.signal import correlate2d
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import roc_auc_score

import stegra
from stegra.imaging.planes import Plane
from stegra.research import Sample, dctr_features
from stegra.research.steganalysis import classifier, features, gfr, jrm, network_detector, performance
from stegra.research.steganalysis.registry import DETECTORS


@pytest.mark.parametrize("index", [0, 5, 40, 68, 100, 135])
def test_gfr_counts_each_filter_with_its_mirror_image(index):
    values = np.asarray(photo(size=(300, 270), mode="L"), np.float32)
    (counts,) = gfr.gfr(Plane(values, 3))
    taps, expected = gfr.gabor_filters()[index], np.zeros((5, 5, 5))
    for one in (taps, taps[:, ::-1]):
        levels = np.minimum(np.rint(np.abs(correlate2d(values, one, "valid")) / 3), 4).astype(int)
        np.add.at(expected, (features.phases(len(levels))[:, None], features.phases(levels.shape[1]), levels), 0.5)
    np.testing.assert_allclose(counts.reshape(136, 5, 5, 5)[index], expected, atol=2)


def test_jrm_counts_pairs_of_magnitudes_for_each_mode():
    coefficients = np.random.default_rng(0).integers(-5, 6, (6, 7, 8, 8))
    counts = next(jrm.jrm(Plane.of_coefficients(coefficients, np.ones((8, 8))))).reshape(11, 8, 8, 4, 4)
    cut = np.minimum(np.abs(coefficients), 3)
    for neighbour, other in ((0, cut[..., 2, 4]), (6, np.roll(cut[..., 2, 3], -1, axis=1))):
        expected = np.bincount((4 * cut[..., 2, 3] + other).ravel(), minlength=16)
        assert counts[neighbour, 2, 3].ravel().tolist() == expected.tolist()


def test_a_large_photo_s_tiles_add_up_to_the_whole(monkeypatch):
    sample = Sample.of(saved(photo(size=(330, 200)), "JPEG"))
    whole = dctr_features(sample)
    monkeypatch.setattr(features, "_TILE", 100)
    assert DETECTORS["dctr"].features(sample).shape == (6, 16_000)
    assert np.corrcoef(dctr_features(sample), whole)[0, 1] > 0.999


def test_leaving_a_scene_out_in_closed_form_is_fitting_without_it():
    random = np.random.default_rng(0)
    rows, owners = random.normal(size=(48, 90)) + np.arange(48)[:, None] // 2 % 2 / 4, np.arange(48) // 2
    kernel, scenes, labels = classifier._kernel(rows), owners // 2, 2.0 * (owners % 2) - 1
    for ridge, (auc, _) in zip(classifier._RIDGES, classifier._ridge_fits(kernel, owners, scenes), strict=True):
        scores = np.empty(48)
        for scene in range(12):
            out = scenes == scene
            model = KernelRidge(alpha=ridge, kernel="precomputed").fit(kernel[np.ix_(~out, ~out)], labels[~out])
            scores[out] = model.predict(kernel[np.ix_(out, ~out)])
        assert auc == pytest.approx(performance.auc_across_pairs(scores.reshape(12, 2, 2).mean(axis=2)))


def test_the_training_rows_do_not_tell_a_test_image_s_cover():
    """With more features than scenes, centring alone would make the faintest trace look certain."""
    random = np.random.default_rng(0)
    covers = random.normal(size=(10, 1, 500))
    pairs = np.concatenate([covers, covers + 0.003], axis=1)
    assert performance.auc_across_pairs(classifier.cross_validated_scores(pairs, np.arange(10), 0)) < 0.6


def test_the_auc_across_pairs_leaves_out_each_image_s_own_cover():
    covers = np.random.default_rng(0).normal(size=30)
    scores = np.stack([covers, covers + 1e-9], axis=1)
    assert performance.auc_across_pairs(scores) == 0.5 < roc_auc_score(np.tile([0, 1], 30), scores.ravel())


@pytest.fixture(scope="module")
def like_a_camera_s(tmp_path_factory):
    """Noise that the channels share, on smooth colour."""
    folder, random = tmp_path_factory.mktemp("photos"), np.random.default_rng(0)
    for index in range(16):
        samples = random.uniform(80, 160, 3) + random.normal(0, random.uniform(5, 15), (40, 40, 1))
        (folder / f"{index}.png").write_bytes(saved(samples.round().astype(np.uint8)))
    return folder


def test_only_the_colour_model_finds_changes_that_differ_between_the_channels(like_a_camera_s):
    apart, together = stegra.evaluate(like_a_camera_s, ["hill", "balanced"], 0.1, detectors=["colour", "srm"]).summary
    assert apart["auc_colour"] > 0.9
    assert max(apart["auc_srm"], together["auc_colour"]) < 0.65


def test_srnet_sees_every_channel_of_a_subsampled_jpeg():
    colours = network_detector.every_channel(Sample.of(saved(photo(size=(75, 53)), "JPEG", quality=95)))
    expected = np.asarray(photo(size=(75, 53)).convert("YCbCr")).transpose(2, 0, 1)
    assert np.abs(colours[:, :53, :75] - expected).mean(axis=(1, 2)).max() < 4


def test_srnet_learns_from_random_weights(like_a_camera_s):
    evaluation = stegra.evaluate(like_a_camera_s, "hill", 0.6, detectors="srnet:4", steps=200)
    assert "from random weights for 200 steps" in evaluation.detectors["srnet:4"]
    assert evaluation.summary[0]["auc_srnet:4"] > 0.9
