"""Give `hide` and `capacity` the figures for their plain words, from two evaluations.

python benchmarks/detectability.py JPEG_RESULTS LOSSLESS_RESULTS
"""

import json
import sys
from pathlib import Path

from stegra.methods import detectability
from stegra.methods.registry import METHODS


def best_accuracies(folder: str) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for row in json.loads(Path(folder, "results.json").read_bytes())["summary"]:
        accuracies = [value for name, value in row.items() if name.startswith("accuracy") and name.count("_") == 1]
        if row["method"] in METHODS:
            found.setdefault(row["method"], {})[f"{row['rate']:g}"] = round(max(accuracies), 3)
    return found


if __name__ == "__main__":
    measured = dict(zip(("jpeg", "lossless"), map(best_accuracies, sys.argv[1:]), strict=True))
    Path(detectability.__file__).with_suffix(".json").write_text(json.dumps(measured, indent=1) + "\n")
