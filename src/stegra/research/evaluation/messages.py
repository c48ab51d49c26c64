"""Evaluate the methods that hide bytes."""

import logging
import shutil
from dataclasses import asdict
from itertools import product
from pathlib import Path

from stegra.errors import InputError
from stegra.imaging.view import visible
from stegra.research import figures
from stegra.research.covers import Preparation
from stegra.research.evaluation import message_trials, published, summaries, trials
from stegra.research.evaluation.results import Evaluation, Row, Table
from stegra.research.evaluation.study import Study
from stegra.research.evaluation.trials import Job, Trial
from stegra.research.steganalysis.detectors import accuracies
from stegra.support.checkpoints import Checkpoint

log = logging.getLogger(__name__)

_COLUMNS = {
    "method": ("method", ""),
    "less": ("less", ""),
    "rate": ("rate", "g"),
    "images": ("images", "d"),
    "exact": ("exact", ".0%"),
    "psnr": ("PSNR", ".2f"),
    "mse": ("MSE", ".3f"),
    "ssim": ("SSIM", ".5f"),
    "lpips": ("LPIPS", ".6f"),
    "score": ("score", ".3f"),
    **{f"accuracy_{name}": (f"detected by {name}", ".1%") for name in ("features", "srm", "dctr", "xunet")},
    "hide_seconds": ("hide s", ".3f"),
    "reveal_seconds": ("reveal s", ".3f"),
}


def run(folder: Path, paths: list[Path], study: Study, cache: Path, cluster: str | None) -> Evaluation:
    if "steghide" in study.methods and not cluster and not shutil.which("steghide"):
        raise InputError("steghide is not installed")
    paths, arms = paths[: study.limit or None], list(product(study.methods, study.rates))
    names, detectors = (
        [path.relative_to(folder).as_posix() for path in paths],
        tuple(d for d in study.detectors if d != "none"),
    )
    digests = {method: trials.weights_digest(method) for method in study.methods}
    jobs = [
        _job(path, name, index, arms, detectors, digests, study)
        for index, (path, name) in enumerate(zip(paths, names, strict=True))
    ]
    places = trials.run(jobs, cache, cluster)
    covers = [trials.load(place[0]) for place in places]
    failures = [
        {"image": name, **cover.facts} for name, cover in zip(names, covers, strict=True) if "error" in cover.facts
    ]
    measured: dict[tuple[str, float], list[Row]] = {}
    for arm, (method, rate) in enumerate(arms, 1):
        log.info("training detectors on %s at %g", method, rate)
        stegos = [
            (name, cover, trials.load(place[arm]))
            for name, cover, place in zip(names, covers, places, strict=True)
            if "error" not in cover.facts
        ]
        rows = [{"image": name, "method": method, "rate": rate, **stego.facts} for name, _, stego in stegos]
        failures += [row for row in rows if "error" in row]
        pairs, rows = (
            [(cover, stego) for _, cover, stego in stegos if "error" not in stego.facts],
            [row for row in rows if "error" not in row],
        )
        for detector in detectors:
            for index, accuracy in accuracies(
                detector, pairs, [Path(row["image"]).stem for row in rows], study.seed
            ).items():
                rows[index][f"accuracy_{detector}"] = accuracy
        measured[method, rate] = rows
    if not any(measured.values()):
        raise InputError(f"no image in {folder} could be evaluated; of {failures[0]['image']}: {failures[0]['error']}")
    example = {
        method: trials.load(places[0][arm]) for arm, (method, rate) in enumerate(arms, 1) if rate == study.rates[-1]
    }
    return _gathered(study, measured, failures, _change_maps(covers[0], example, study.rates[-1]))


def _job(
    path: Path,
    name: str,
    index: int,
    arms: list[tuple[str, float]],
    detectors: tuple[str, ...],
    digests: dict[str, bytes],
    study: Study,
) -> Job:
    """Every method gets the same message and key. The first image's files are kept for the change maps."""
    shared = (Preparation(study.grey_256, study.quality or None), detectors, index == 0)
    embeddings = [
        Trial(
            message_trials.embed,
            (*shared, method, rate, index < study.lpips, study.score),
            f"{study.seed} {name} {rate}",
            digests[method],
        )
        for method, rate in arms
    ]
    return Job((path,), [Trial(message_trials.describe_cover, shared, ""), *embeddings])


def _gathered(
    study: Study, measured: dict[tuple[str, float], list[Row]], failures: list[Row], maps: dict[str, bytes]
) -> Evaluation:
    tested = ["score", *(f"accuracy_{detector}" for detector in study.detectors)]
    summary = [
        {"method": method, **summaries.means(rows, tested), "rate": rate} for (method, rate), rows in measured.items()
    ]
    differences = [
        {**row, "rate": rate}
        for rate in study.rates
        for row in summaries.differences(
            {method: measured[method, rate] for method in study.methods}, ["psnr", *tested]
        )
    ]
    tables = [
        Table(
            "Measured",
            "From the finished files. A rate is the message's bits for each sample of a lossless image, or for each "
            "non-zero AC coefficient of a JPEG. Detectors are trained on each method's own output and tested on other "
            "scenes, of which they need ten; 50% is guessing. In brackets, 95% intervals.",
            summaries.shown(summary, _COLUMNS),
        ),
        Table(
            "Paired differences",
            "The first method less the second, on the same images.",
            summaries.shown(differences, _COLUMNS),
        ),
        Table("Failures", "These are left out of the figures above.", failures),
        Table(
            "As published",
            "The DCT paper's own figures at 0.2 bpp, from other images and another detector.",
            published.DCT_PAPER,
        ),
    ]
    panels = {
        name: heading
        for name, (heading, _) in _COLUMNS.items()
        if name in ("psnr", "mse", "ssim") or name.startswith("accuracy")
    }
    drawn = {"Quality and detection against payload": figures.against(summary, "rate", panels), **maps}
    return Evaluation(
        asdict(study),
        summary,
        differences,
        [row for rows in measured.values() for row in rows],
        failures,
        tables,
        drawn,
    )


def _change_maps(cover: Checkpoint, stegos: dict[str, Checkpoint], rate: float) -> dict[str, bytes]:
    if "file" not in cover.arrays:
        return {}
    after = {
        method: visible(stego.arrays["file"].tobytes()) for method, stego in stegos.items() if "file" in stego.arrays
    }
    return {
        f"Where each method changes the first image, at {rate:g}": figures.changes(
            visible(cover.arrays["file"].tobytes()), after
        )
    }
