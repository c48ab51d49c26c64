"""From findings to rows: one for each image, means with intervals, and paired differences."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from stegra.research.evaluation.findings import Condition, Findings
from stegra.research.steganalysis import performance

Row = dict[str, Any]
"""As the public results give it: by the names that docs/research.md lists."""


def by_image(findings: Findings) -> dict[Condition, dict[str, Row]]:
    """Each image's figures, and its scores from each detector."""
    rows: dict[Condition, dict[str, Row]] = {condition: {} for condition in findings.conditions}
    for one in findings.measurements:
        rows[one.condition][one.image] = dict(one.figures)
    for found in findings.detections:
        accuracies = performance.accuracies(found.scores).tolist()
        for image, (cover, stego), accuracy in zip(found.images, found.scores.tolist(), accuracies, strict=True):
            scored = {"accuracy": accuracy, "cover_score": cover, "stego_score": stego}
            rows[found.condition][image] |= {f"{name}_{found.detector}": value for name, value in scored.items()}
    return rows


def summary(findings: Findings) -> list[Row]:
    rows = {}
    for condition, images in by_image(findings).items():
        row: Row = condition.labels() | {"images": len(images)}
        for name, values in _frame(images).items():
            if name.startswith("accuracy_"):
                row |= {end: float(np.clip(value, 0, 1)) for end, value in estimate(name, values).items()}
            elif name == "score":
                row |= estimate(name, values)
            elif not name.startswith(("cover_score_", "stego_score_")):
                row[name] = float(values.mean())
        rows[condition] = row
    for found in findings.detections:
        roc = performance.Roc.of(found.scores)
        measures = {"p_e": roc.p_e, "auc": roc.auc, "weighted_auc": roc.weighted_auc}
        rows[found.condition] |= {f"{name}_{found.detector}": value for name, value in measures.items()}
    return list(rows.values())


def differences(findings: Findings, names: Sequence[str]) -> list[Row]:
    """For every two methods at one rate, the first less the second, over the images that both managed."""
    pooled: dict[Condition, dict[str, Row]] = {}
    for condition, images in by_image(findings).items():
        pooled.setdefault(Condition(condition.method, condition.rate), {}).update(images)
    rows = []
    for first, second in combinations(pooled, 2):
        if None in (first.rate, second.rate) or first.rate == second.rate:
            apart = (_frame(pooled[first]) - _frame(pooled[second])).replace([np.inf, -np.inf], np.nan)
            row: Row = second.labels() | first.labels() | {"less": second.method}
            for name in names:
                if name in apart and apart[name].notna().any():
                    row |= estimate(name, apart[name])
            rows.append(row)
    return sorted(rows, key=lambda row: row.get("rate", 0))


def estimate(name: str, values: pd.Series) -> Row:
    """The mean, and the ends of its 95% interval if it has one."""
    known = values.dropna()
    if len(known) < 2 or not np.isfinite(known).all():
        return {name: float(known.mean())}
    half = stats.t.ppf(0.975, len(known) - 1) * known.sem()
    return {
        name: float(known.mean()),
        f"{name}_low": float(known.mean() - half),
        f"{name}_high": float(known.mean() + half),
    }


def _frame(images: dict[str, Row]) -> pd.DataFrame:
    return pd.DataFrame.from_dict(images, orient="index").astype(float)
