"""The parts of a report that messages and pictures share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stegra.research import figures
from stegra.research.evaluation.findings import Findings
from stegra.research.evaluation.summaries import Row
from stegra.research.steganalysis.base import FEWEST_SCENES, Detector
from stegra.research.steganalysis.performance import Roc


class Column(NamedTuple):
    heading: str
    style: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    rows: list[Row]
    is_for_terminal: bool = True


@dataclass(frozen=True)
class Report:
    tables: list[Table]
    figures: dict[str, bytes]
    """PNG files by their captions."""


LABELS = {
    "set": Column("set"),
    "method": Column("method"),
    "less": Column("difference from"),
    "rate": Column("rate", "g"),
}


def shown(rows: Sequence[Row], columns: Mapping[str, Column]) -> list[Row]:
    """Rows for people. Each has every column that any has, so that the columns keep their order."""

    def cell(row: Row, name: str, style: str) -> str:
        text = format(row[name], style) if name in row else ""
        if f"{name}_low" in row:
            text += f" ({row[f'{name}_low']:{style}} to {row[f'{name}_high']:{style}})"
        return text

    used = {name: column for name, column in (LABELS | dict(columns)).items() if any(name in row for row in rows)}
    return [{column.heading: cell(row, name, column.style) for name, column in used.items()} for row in rows]


def accuracy_columns(detectors: Sequence[Detector]) -> dict[str, Column]:
    return {f"accuracy_{one.name}": Column(f"accuracy of {one.name}", ".1%") for one in detectors}


def detection_table(summary: Sequence[Row], detectors: Sequence[Detector]) -> Table:
    columns = {
        "detector": Column("detector"),
        "accuracy": Column("accuracy", ".1%"),
        "p_e": Column("P_E", ".3f"),
        "auc": Column("AUC", ".3f"),
        "weighted_auc": Column("weighted AUC", ".3f"),
    }
    rows = []
    for row in summary:
        for name in (detector.name for detector in detectors if f"accuracy_{detector.name}" in row):
            own = {key: row[f"{key}_{name}"] for key in columns if key != "detector"}
            ends = {f"accuracy_{end}": row[f"accuracy_{name}_{end}"] for end in ("low", "high")}
            rows.append({key: row[key] for key in LABELS if key in row} | {"detector": name} | own | ends)
    note = (
        "Each detector is trained on the method's own output and tested on other scenes, of which it needs "
        f"{FEWEST_SCENES}. Guessing has an accuracy of 50%, a P_E and an AUC of 0.5, and a weighted AUC (ALASKA's) of "
        "0.586. The accuracy is at the threshold that training chose, with its 95% interval. P_E is at the best "
        "threshold for the test images, so on few of them it is too low."
    )
    return Table("Detection", note, shown(rows, columns))


def failure_rows(findings: Findings) -> list[Row]:
    return [
        {"image": one.image, **(one.condition.labels() if one.condition else {}), "error": one.error}
        for one in findings.failures
    ]


def failure_table(findings: Findings) -> Table:
    return Table("Failures", "These are left out of the figures above.", failure_rows(findings), is_for_terminal=False)


def roc_figure(findings: Findings) -> dict[str, bytes]:
    """A panel for each detector and rate."""
    panels = list(dict.fromkeys((found.detector, found.condition.rate) for found in findings.detections))
    if not panels:
        return {}
    figure, axes = figures.grid(len(panels), 3, (3.6, 3.6))
    for panel, (detector, rate) in zip(axes, panels, strict=True):
        panel.plot([0, 1], [0, 1], ":", color="grey", linewidth=1)
        for found in findings.detections:
            if (found.detector, found.condition.rate) == (detector, rate):
                roc = Roc.of(found.scores)
                panel.plot(
                    roc.false_positives, roc.true_positives, linewidth=1, label=figures.plain(str(found.condition))
                )
        panel.set(title=figures.plain(detector), xlabel="false-positive rate", ylabel="true-positive rate")
        panel.legend(fontsize=8, loc="lower right")
    return {"ROC curves": figures.png(figure)}
