"""Evaluate the methods that hide a picture. In each folder, each image is the cover of the next."""

from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from stegra.errors import InputError
from stegra.research import figures
from stegra.research.evaluation import picture_trials, published, summaries, trials
from stegra.research.evaluation.results import Evaluation, Row, Table
from stegra.research.evaluation.study import Study
from stegra.research.evaluation.trials import Job, Trial
from stegra.support.checkpoints import SHIPPED, Checkpoint

_MEASURES = {
    "psnr_y": ("Y PSNR", ".2f"),
    "ssim": ("SSIM", ".4f"),
    "mae": ("MAE", ".2f"),
    "rmse": ("RMSE", ".2f"),
    "lpips": ("LPIPS", ".5f"),
}
_COLUMNS = {
    "set": ("set", ""),
    "method": ("method", ""),
    "less": ("less", ""),
    "images": ("pairs", "d"),
    **{
        f"{side}_{name}": (f"{side} {heading}", style)
        for side in ("stego", "secret")
        for name, (heading, style) in _MEASURES.items()
    },
    "exact": ("exact", ".0%"),
}


def run(folder: Path, paths: list[Path], study: Study, cache: Path, cluster: str | None) -> Evaluation:
    if [method for method in study.methods if method.startswith("coded") and "lossless" not in method] == ["coded"]:
        study = replace(study, methods=(*study.methods, "coded:-3", "coded:3"))  # two more points make a curve
    jobs, digests = [], {method: trials.weights_digest(method) for method in study.methods}
    for _, group in groupby(sorted(paths, key=lambda path: (path.parent, path.name)), key=lambda path: path.parent):
        members = list(group)
        for index, pair in enumerate(list(zip(members, members[1:] + members[:1], strict=True))[: study.limit or None]):
            seed, choices = f"{study.seed} {pair[0].name}", (index < study.lpips, index < study.attacks, index == 0)
            jobs.append(
                Job(
                    pair,
                    [Trial(picture_trials.hide, (method, *choices), seed, digests[method]) for method in study.methods],
                )
            )
    places = trials.run(jobs, cache, cluster)
    rows = [
        {
            "set": job.paths[0].parent.name,
            "image": job.paths[0].relative_to(folder).as_posix(),
            "method": method,
            **trials.load(result).facts,
        }
        for job, place in zip(jobs, places, strict=True)
        for method, result in zip(study.methods, place, strict=True)
    ]
    failures, rows = [row for row in rows if "error" in row], [row for row in rows if "error" not in row]
    if not rows:
        raise InputError(f"no pair in {folder} could be evaluated; of {failures[0]['image']}: {failures[0]['error']}")
    summary = [
        {"set": name, "method": method, **summaries.means(found)}
        for name in dict.fromkeys(row["set"] for row in rows)
        for method in study.methods
        if (found := [row for row in rows if (row["set"], row["method"]) == (name, method)])
    ]
    by_method = {method: [row for row in rows if row["method"] == method] for method in study.methods}
    differences = summaries.differences(by_method, ["stego_psnr_y", "secret_psnr_y"])
    tables = [
        Table(
            "Measured",
            "From the saved 8-bit PNG files. Y is BT.601 in studio range; the rest is over RGB.",
            summaries.shown(summary, _COLUMNS),
        ),
        Table(
            "Paired differences",
            "The first method less the second, over all pairs, with 95% intervals.",
            summaries.shown(differences, _COLUMNS),
        ),
        Table(
            "Recovery after damage",
            "The secret's Y PSNR and SSIM. The network is handed its key directly.",
            _damage(by_method),
        ),
        Table("Failures", "These are left out of the figures above.", failures),
        Table(
            "As published",
            "The StegOT paper's Tables I to III. Its stego images were never rounded to 8 bits, "
            "and its LPIPS is a plain VGG-19 feature difference.",
            published.STEGOT_PAPER,
        ),
    ]
    examples = {method: trials.load(place).arrays for method, place in zip(study.methods, places[0], strict=True)}
    return Evaluation(asdict(study), summary, differences, rows, failures, tables, _figures(summary, examples))


def _damage(by_method: dict[str, list[Row]]) -> list[Row]:
    table = []
    for method, rows in by_method.items():
        means = summaries.means(rows)
        harms = [name.removesuffix(": psnr") for name in means if name.endswith(": psnr")]
        if harms:
            table.append(
                {"method": method}
                | {harm: f"{means[f'{harm}: psnr']:.1f} dB, {means[f'{harm}: ssim']:.2f}" for harm in harms}
            )
    return table


def _figures(summary: list[Row], examples: dict[str, dict[str, np.ndarray]]) -> dict[str, bytes]:
    drawn, curves = {"The stego's error against the secret's": _trade_off(summary)}, {}
    for method, arrays in examples.items():
        name, _, variant = method.partition(":")
        if arrays and (name == "stegot" or not variant):
            drawn[f"The first pair, by {method}"] = _pair(arrays)
        if "latent before" in arrays:
            drawn[f"The latent of {method}, before and after transport"] = _latents(arrays)
        if arrays and name == "stegot" and variant != "bypass":
            curves[method] = Checkpoint.load(variant or SHIPPED / "stegot.safetensors", "stegot").facts.get(
                "curves", []
            )
    return drawn | ({"Training curves": figures.curves(curves)} if any(curves.values()) else {})


def _trade_off(summary: list[Row]) -> bytes:
    sets = list(dict.fromkeys(row["set"] for row in summary))
    figure, axes = figures.grid(len(sets), 3, (4.2, 3.8))
    for panel, name in zip(axes, sets, strict=True):
        points = {row["method"]: (row["stego_psnr_y"], row["secret_psnr_y"]) for row in summary if row["set"] == name}
        if curve := sorted(
            point for method, point in points.items() if method.startswith("coded") and np.isfinite(point[1])
        ):
            panel.plot(*np.transpose(curve), marker="o", markersize=4, label="coded")
        for method, point in points.items():
            if method.startswith("stegot"):
                panel.plot(*point, "s", markersize=4, label=figures.plain(method))
        papers = [row for row in published.STEGOT_PAPER if row["method"] in ("HiNet", "StegFormer", "StegOT")]
        for row in [row for row in papers if row["images"].lower() == name.lower()] or papers[:3]:
            panel.plot(
                float(row["stego Y PSNR"]),
                float(row["secret Y PSNR"]),
                "x",
                label=f"{row['method']} on {row['images']}, as published",
            )
        panel.set(title=figures.plain(name), xlabel="stego Y PSNR", ylabel="secret Y PSNR")
        panel.legend(fontsize=7)
    return figures.png(figure)


def _pair(arrays: dict[str, np.ndarray]) -> bytes:
    figure, axes = figures.grid(6 + ("with a wrong key" in arrays), 7, (2.4, 2.6))
    for panels, (before, after) in ((axes[:3], ("cover", "stego")), (axes[3:], ("secret", "recovered"))):
        figures.show(panels[0], arrays[before], before)
        figures.show(panels[1], arrays[after], after)
        figures.show_difference(panels[2], arrays[before], arrays[after])
    for panel in axes[6:]:
        figures.show(panel, arrays["with a wrong key"], "with a wrong key")
    return figures.png(figure)


def _latents(arrays: dict[str, np.ndarray]) -> bytes:
    figure, axes = figures.grid(2, 2)
    for panel, name in zip(axes, ("latent before", "latent after"), strict=True):
        panel.hist(arrays[name].ravel(), 40, density=True)
        panel.set(title=f"{name} transport")
    normal = np.linspace(-4, 4)
    axes[1].plot(normal, np.exp(-(normal**2) / 2) / np.sqrt(2 * np.pi), label="Gaussian noise")
    axes[1].legend(fontsize=8)
    return figures.png(figure)
