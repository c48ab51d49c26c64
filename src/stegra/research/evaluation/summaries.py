"""From a row for each image to means, intervals and paired differences."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from stegra.research.evaluation.results import Row
from stegra.research.steganalysis.classifier import Estimate


def means(rows: Sequence[Row], with_intervals: Sequence[str] = ()) -> Row:
    """Of every numeric column, over the rows that have it."""
    result: Row = {"images": len(rows)}
    for name in dict.fromkeys(name for row in rows for name, value in row.items() if not isinstance(value, str)):
        values = np.array([row[name] for row in rows if name in row], float)
        result |= _estimate(name, values) if name in with_intervals else {name: float(values.mean())}
        if name.startswith("accuracy") and name in with_intervals:
            result[f"{name}_high"] = min(result[f"{name}_high"], 1)
    return result


def differences(arms: dict[str, list[Row]], names: Sequence[str]) -> list[Row]:
    """For every two methods, the first less the second, over the images that both managed."""
    found = []
    for (first, ones), (second, others) in combinations(arms.items(), 2):
        by_image = {other["image"]: other for other in others}
        row: Row = {}
        for name in names:
            both = [
                one[name] - other[name]
                for one in ones
                if name in one and name in (other := by_image.get(one["image"], {}))
            ]
            row |= _estimate(name, np.array(both)) if both and np.isfinite(both).all() else {}
        found.append({"method": first, "less": second, **row})
    return found


def _estimate(name: str, values: np.ndarray) -> Row:
    if not np.isfinite(values).all():
        return {name: float(values.mean())}
    estimate = Estimate.of(values)
    return {name: estimate.mean, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def shown(rows: Sequence[Row], columns: dict[str, tuple[str, str]]) -> list[Row]:
    """Rows for people. `columns` maps a name to its heading and its format."""

    def cell(row: Row, name: str, style: str) -> str:
        text = format(row[name], style)
        return (
            f"{text} ({row[f'{name}_low']:{style}} to {row[f'{name}_high']:{style}})" if f"{name}_low" in row else text
        )

    return [
        {heading: cell(row, name, style) for name, (heading, style) in columns.items() if name in row} for row in rows
    ]
