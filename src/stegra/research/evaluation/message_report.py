"""The report on methods that hide bytes."""

from collections.abc import Sequence

from stegra.research import figures
from stegra.research.evaluation import published, report
from stegra.research.evaluation.detecting import COVER, STEGO
from stegra.research.evaluation.findings import Findings
from stegra.research.evaluation.report import Column, Report, Table
from stegra.research.evaluation.summaries import Row
from stegra.research.steganalysis.base import Detector

PAIRED = ("psnr", "score")

_COLUMNS = {
    "images": Column("images", "d"),
    "exact": Column("exact", ".0%"),
    "psnr": Column("PSNR", ".2f"),
    "mse": Column("MSE", ".3f"),
    "ssim": Column("SSIM", ".5f"),
    "lpips": Column("LPIPS", ".6f"),
    "score": Column("score", ".3f"),
    "hide_seconds": Column("hide s", ".3f"),
    "reveal_seconds": Column("reveal s", ".3f"),
}


def of(findings: Findings, summary: list[Row], differences: list[Row], detectors: Sequence[Detector]) -> Report:
    accuracies = report.accuracy_columns(detectors)
    tables = [
        Table(
            "Quality",
            "From the finished files, over RGB. A rate is the message's bits for each sample of a lossless image, or "
            "for each non-zero AC coefficient of a JPEG.",
            report.shown(summary, _COLUMNS),
        ),
        report.detection_table(summary, detectors),
        Table(
            "Paired differences",
            "Each method's figure minus that of the method beside it, on the same images, with 95% intervals.",
            report.shown(differences, _COLUMNS | accuracies),
        ),
        report.failure_table(findings),
        Table(
            "As published",
            "The DCT paper's own figures at 0.2 bpp, from other images and another detector.",
            published.DCT_PAPER,
            is_for_terminal=False,
        ),
    ]
    drawn = report.roc_figure(findings)
    if with_rates := [row for row in summary if "rate" in row and row["images"]]:
        panels = {name: _COLUMNS[name] for name in ("psnr", "mse", "ssim")} | accuracies
        headings = {name: column.heading for name, column in panels.items()}
        drawn["Quality and detection against payload"] = figures.against(with_rates, "rate", headings)
    if findings.examples:
        pairs = {example.method: (example.arrays[COVER], example.arrays[STEGO]) for example in findings.examples}
        drawn["Where each method changes the first image"] = figures.changes(pairs)
    return Report(tables, drawn)
