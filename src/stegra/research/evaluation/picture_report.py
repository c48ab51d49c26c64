"""The report on methods that hide a picture."""

from collections.abc import Sequence

import pandas as pd

from stegra.research.evaluation import picture_figures, published, report
from stegra.research.evaluation.findings import Findings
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
            "How often reveal gives a picture, and that picture's Y PSNR and SSIM. It refuses a wrong key, "
            "so there the network is run directly.",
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
    drawn = {"The stego's error against the secret's": picture_figures.trade_off(summary)}
    return Report(tables, drawn | report.roc_figure(findings) | picture_figures.of_examples(findings.examples))


def _damage(findings: Findings) -> list[Row]:
    table = []
    for method in dict.fromkeys(condition.method for condition in findings.conditions):
        means = pd.DataFrame(one.figures for one in findings.measurements if one.condition.method == method).mean()
        harms = dict.fromkeys(name.partition(":")[0] for name in means.index if name.startswith("after "))
        if harms:
            table.append({"method": method} | {harm: _recovery(means, harm) for harm in harms})
    return table


def _recovery(means: "pd.Series[float]", harm: str) -> str:
    found = [f"{means[f'{harm}: found']:.0%} found"] if f"{harm}: found" in means else []
    quality = [f"{means[f'{harm}: psnr']:.1f} dB", f"{means[f'{harm}: ssim']:.2f}"] if f"{harm}: psnr" in means else []
    return ", ".join(found + quality)
