"""The report on methods that hide a picture."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stegra.research import figures
from stegra.research.evaluation import published, report
from stegra.research.evaluation.findings import Example, Findings
from stegra.research.evaluation.picture_arms import WRONG_KEY
from stegra.research.evaluation.report import Column, Report, Table
from stegra.research.evaluation.summaries import Row
from stegra.research.steganalysis.base import Detector

PAIRED = ("stego_psnr_y", "secret_psnr_y")

_MEASURES = {
    "psnr_y": Column("Y PSNR", ".2f"),
    "ssim": Column("SSIM", ".4f"),
    "mae": Column("MAE", ".2f"),
    "rmse": Column("RMSE", ".2f"),
    "lpips": Column("LPIPS", ".5f"),
}
_COLUMNS = {
    "images": Column("pairs", "d"),
    **{
        f"{side}_{name}": Column(f"{side} {column.heading}", column.style)
        for side in ("stego", "secret")
        for name, column in _MEASURES.items()
    },
    "exact": Column("exact", ".0%"),
}


def of(findings: Findings, summary: list[Row], differences: list[Row], detectors: Sequence[Detector]) -> Report:
    tables = [
        Table(
            "Quality",
            "From the saved 8-bit PNG files. Y is BT.601 in studio range; the rest is over RGB.",
            report.shown(summary, _COLUMNS),
        ),
        report.detection_table(summary, detectors),
        Table(
            "Paired differences",
            "Each method's figure minus that of the method beside it, over all pairs, with 95% intervals.",
            report.shown(differences, _COLUMNS | report.accuracy_columns(detectors)),
        ),
        Table(
            "Recovery after damage",
            "The secret's Y PSNR and SSIM. The network is handed its key directly.",
            _damage(findings),
        ),
        report.failure_table(findings),
        Table(
            "As published",
            "The StegOT paper's Tables I to III. Its stego images were never rounded to 8 bits, "
            "and its LPIPS is a plain VGG-19 feature difference.",
            published.STEGOT_PAPER,
            is_for_terminal=False,
        ),
    ]
    drawn = {"The stego's error against the secret's": _trade_off(summary)}
    return Report(tables, drawn | report.roc_figure(findings) | _examples(findings.examples))


def _damage(findings: Findings) -> list[Row]:
    table = []
    for method in dict.fromkeys(condition.method for condition in findings.conditions):
        means = pd.DataFrame(one.figures for one in findings.measurements if one.condition.method == method).mean()
        harms = [name.removesuffix(": psnr") for name in means.index if name.endswith(": psnr")]
        if harms:
            cells = {harm: f"{means[f'{harm}: psnr']:.1f} dB, {means[f'{harm}: ssim']:.2f}" for harm in harms}
            table.append({"method": method} | cells)
    return table


def _examples(examples: list[Example]) -> dict[str, bytes]:
    drawn = {}
    for example in examples:
        drawn[f"The first pair, by {example.method}"] = _pair(example.arrays)
        if "latent before" in example.arrays:
            drawn[f"The latent of {example.method}, before and after transport"] = _latents(example.arrays)
    if curves := {example.method: example.curves for example in examples if example.curves}:
        drawn["Training curves"] = figures.curves(curves)
    return drawn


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
            if not method.startswith("coded"):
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
    figure, axes = figures.grid(6 + (WRONG_KEY in arrays), 7, (2.4, 2.6))
    for panels, (before, after) in ((axes[:3], ("cover", "stego")), (axes[3:], ("secret", "recovered"))):
        figures.show(panels[0], arrays[before], before)
        figures.show(panels[1], arrays[after], after)
        figures.show_difference(panels[2], arrays[before], arrays[after])
    for panel in axes[6:]:
        figures.show(panel, arrays[WRONG_KEY], "with a wrong key")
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
