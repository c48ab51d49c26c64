"""Set each method's default limit from what measure.py found: python benchmarks/stealth/calibrate.py OUT

The limit is a multiple of a cover's room. It is the least that any kind of cover allows, the held-out camera aside.
"""

import argparse
import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import median, mode

import numpy as np
from runs import Run, runs_of
from scipy.optimize import brentq
from scipy.special import ndtr
from sets import SETS

from stegra.carriers.base import Domain
from stegra.container import envelope
from stegra.methods import detectability
from stegra.methods.default import Default
from stegra.methods.registry import METHODS
from stegra.methods.room import room
from stegra.research.covers import Preparation

_CERTAIN = 4  # a deflection too large to measure on so few images


def multiple(run: Run, rooms: np.ndarray) -> float:
    """The one at which the images' forecast deflections give the AUC of the best detector."""
    _, measured = run.best()
    if measured > _CERTAIN:
        return 0
    shares = 8 * (run.bytes + envelope.OVERHEAD) / rooms

    def excess(log_multiple: float) -> float:
        forecast = detectability.LIMIT_DEFLECTION * (shares / np.exp(log_multiple)) ** detectability.GROWTH
        return ndtr(forecast / np.sqrt(2)).mean() - ndtr(measured / np.sqrt(2))

    return float(np.exp(brentq(excess, -20, 20)))


def multiples(out: Path) -> dict[str, dict[str, dict[str, float]]]:
    """Kind of carrier -> method -> set -> the multiple, from the rate that is nearest to the limit."""
    found: dict = defaultdict(lambda: defaultdict(dict))
    for name, covers in SETS.items():
        for method in covers.rates:
            path = out / name / f"{method}.json"
            if method in METHODS and path.exists():
                run = min(runs_of(path), key=lambda run: abs(np.log(run.best()[1] / detectability.LIMIT_DEFLECTION)))
                preparation, domains = Preparation(**covers.options), METHODS[method].domains
                kinds, rooms = zip(
                    *(_weighed(path.parent / "covers" / one, preparation, domains) for one in run.images), strict=True
                )
                found[mode(kinds)][method][name] = multiple(run, np.array(rooms))
    return found


@cache
def _weighed(path: Path, preparation: Preparation, domains: tuple[Domain, ...]) -> tuple[str, float]:
    carrier = Default(domains).carrier(preparation(path.read_bytes()).file)
    return detectability.kind_of(carrier), room(carrier)


def least(by_method: dict[str, dict[str, float]]) -> dict[str, float]:
    """Where a method was not measured, it is taken to stand to the most measured one as it does elsewhere."""
    reference = max(by_method.values(), key=len)
    found = {}
    for method, by_set in by_method.items():
        ratio = median(value / reference[name] for name, value in by_set.items())
        found[method] = float(f"{min(by_set.get(name, ratio * value) for name, value in reference.items()):.3g}")
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    measured = multiples(out)
    print(json.dumps(measured, indent=1))
    calibration = {kind: least(by_method) for kind, by_method in measured.items()}
    Path(detectability.__file__).with_suffix(".json").write_text(json.dumps(calibration, indent=1) + "\n")
