import csv
import json
import os
import shutil
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from samples import KEY, folder_of_photos, photo

import stegra
from stegra.api import folders
from stegra.imaging.planes import Plane
from stegra.research.evaluation import summaries
from stegra.research.evaluation.findings import Condition, Findings, Measurement
from stegra.research.steganalysis import classifier, dctr, features, performance, srm
from stegra.support import processes


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return folder_of_photos(tmp_path_factory.mktemp("evaluation") / "photos", 24, 96)


def without_times(rows):
    return [{name: value for name, value in row.items() if not name.endswith("seconds")} for row in rows]


def test_a_report_finds_the_crude_method_and_not_the_empty_one(photos, tmp_path, command, monkeypatch):
    folder = shutil.copytree(photos, tmp_path / "photos")
    (folder / "=<script>.png").write_bytes(b"not an image")
    photo(size=(96, 96)).save(folder / "=sum.ppm")
    arguments = [
        "evaluate",
        folder,
        "--method",
        "none,raster",
        "--method",
        "uerd",
        "--rate",
        "0.4",
        "--quality",
        "85",
        "--json",
    ]
    facts = json.loads(command(*arguments).stdout)
    none, raster, uerd = facts["summary"]
    assert none["accuracy_features_low"] < 0.5 < none["accuracy_features_high"]
    assert raster["accuracy_features_low"] > 0.8 > uerd["accuracy_features"]
    assert (raster["images"], raster["exact"]) == (25, 1)
    assert facts["differences"][2]["accuracy_features_low"] > 0
    assert [row["image"] for row in facts["failures"]] == ["=<script>.png"]
    page = (tmp_path / "evaluation/report.html").read_text()
    assert "<script>" not in page
    assert page.count("data:image/png") == 3
    assert "'=sum.ppm" in [
        row["image"] for row in csv.DictReader((tmp_path / "evaluation/images.csv").read_text().splitlines())
    ]

    assert "exists" in command(*arguments, status=1).stderr
    next((tmp_path / "evaluation/.cache").iterdir()).unlink()
    totals, run_all = [], processes.run_all
    monkeypatch.setattr(processes, "run_all", lambda *given: totals.append(given[2]) or run_all(*given))
    assert without_times(json.loads(command(*arguments, "--force").stdout)["summary"]) == without_times(
        facts["summary"]
    )
    assert totals == [1]


def test_xunet_and_the_fixed_score(photos):
    (row,) = stegra.evaluate(photos, "raster", 0.4, detectors=["xunet", "srm"], score=True, limit=12, steps=60).summary
    assert row["accuracy_xunet"] > 0.5
    assert row["score"] == pytest.approx(row["psnr"] + 100 * row["ssim"] - 10 * row["belief"])


def test_picture_pairs(tmp_path):
    photos = folder_of_photos(tmp_path / "pairs", 2, 192)
    evaluation = stegra.evaluate(photos, ["coded", "coded:lossless", "stegot"], limit=2, attacks=1)
    coded, lossless, stegot, *curve = evaluation.summary
    assert [row["method"] for row in curve] == ["coded:-3", "coded:3"]
    assert lossless["exact"] == 1
    assert coded["stego_psnr_y"] > lossless["stego_psnr_y"]
    assert stegot["secret_psnr_y"] > stegot["after noise of σ = 1: psnr"] > stegot["after a wrong key: psnr"]
    assert (stegot["after noise of σ = 1: found"], stegot["after JPEG at quality 95: found"]) == (1, 0)
    assert all(
        words in evaluation.html()
        for words in ("As published", "0.9447", "before and after transport", "Fig. 4", "Fig. 5", "Fig. 6")
    )


@pytest.mark.skipif(not shutil.which("steghide"), reason="steghide is not installed")
def test_steghide_can_be_compared_with(photos):
    assert stegra.evaluate(photos, "steghide", 0.1, quality=95, limit=1).summary[0]["exact"] == 1


def test_a_cluster_gives_the_local_result_even_if_a_worker_is_killed(photos, tmp_path):
    study = {"methods": ["hill", "ppo"], "rates": 0.4, "seed": 3}
    local = stegra.evaluate(photos, **study)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        victim, cache, done_at_kill = next(iter(client.run(os.getpid).values())), tmp_path / "out/.cache", []

        def kill_midway():
            while not (cache.is_dir() and len(os.listdir(cache)) >= 12):
                time.sleep(0.005)
            os.kill(victim, signal.SIGKILL)
            done_at_kill.append(len(os.listdir(cache)))

        threading.Thread(target=kill_midway, daemon=True).start()
        remote = stegra.evaluate(photos, **study, cluster=cluster.scheduler_address, out=tmp_path / "out")
        rows = list(folders.hide(photos, "far away", KEY, tmp_path / "hidden", False, cluster.scheduler_address, {}))
    assert done_at_kill[0] < 72
    assert without_times(remote.images) == without_times(local.images)
    assert without_times(remote.summary) == without_times(local.summary)
    assert stegra.reveal(rows[-1]["output"], KEY).text == "far away"


def test_a_detector_finds_a_shift_and_learns_no_scene():
    random = np.random.default_rng(0)
    covers, scenes = random.normal(size=(200, 1, 30)), np.arange(200) // 2
    pairs = covers + random.normal(0, 0.3, (200, 2, 30))
    guessing = summaries.estimate(
        "x", pd.Series(performance.accuracies(classifier.cross_validated_scores(pairs, scenes, 0)))
    )
    assert guessing["x_low"] < 0.5 < guessing["x_high"]
    pairs[:, 1, 0] += 4
    assert performance.accuracies(classifier.cross_validated_scores(pairs, scenes, 0)).mean() > 0.93
    assert all(not set(scenes[training]) & set(scenes[test]) for training, test in classifier.folds(scenes, 10, 0))


def test_dctr_counts_what_its_paper_says():
    from scipy.signal import correlate2d

    from stegra.imaging.dct import BASIS

    values = np.asarray(photo(size=(48, 40), mode="L"), np.float32)
    counts = np.concatenate(list(dctr.dctr(Plane(values, 2.7)))).reshape(8, 8, 5, 5, 5)
    levels = np.minimum(np.rint(np.abs(correlate2d(values, np.outer(BASIS[2], BASIS[5]), "valid")) / 2.7), 4).astype(
        int
    )
    assert (
        counts[5, 2, 0, 3].tolist()
        == np.bincount(np.hstack([levels[::8, 3::8], levels[::8, 5::8]]).ravel(), minlength=5).tolist()
    )


def test_srm_ignores_flips_and_negatives():
    values = np.asarray(photo(size=(48, 40), mode="L"), np.float32)
    one, other = (features.histograms(srm.srm, Plane(x, 1)) for x in (values, 255 - values.T))
    assert (one == other).all()
    assert np.count_nonzero(one) > 5000


def test_a_paired_interval_cancels_what_the_images_share():
    shared = np.random.default_rng(0).normal(0, 9, 50)
    shifts = {Condition("a"): 1, Condition("b"): 0}
    measurements = [
        Measurement(condition, str(i), {"x": value + shift + i % 2 * shift / 10})
        for condition, shift in shifts.items()
        for i, value in enumerate(shared)
    ]
    (row,) = summaries.differences(Findings(list(shifts), measurements), ["x"])
    assert 1 < row["x_low"] < 1.05 < row["x_high"] < 1.1


def test_the_default_on_a_prepared_jpeg_gets_no_side_information(photos, command):
    arguments = "--method default,j-uniward,si-uniward --rate 0.1 --quality 95 --limit 3 --detector none --json"
    default, plain, informed = json.loads(command("evaluate", photos, *arguments.split()).stdout)["summary"]
    assert abs(default["psnr"] - plain["psnr"]) < abs(default["psnr"] - informed["psnr"]) / 3
