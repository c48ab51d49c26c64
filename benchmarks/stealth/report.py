"""The tables of docs/results.md, from what measure.py found: python benchmarks/stealth/report.py OUT"""

import argparse
from pathlib import Path

import numpy as np
from runs import Run, comparable, resampled, runs_of
from scipy.special import ndtr
from sets import AT_THE_LIMIT, SETS

from stegra.methods.detectability import GROWTH, LIMIT_DEFLECTION
from stegra.research.steganalysis.performance import accuracies

_AGENTS = (("learned", "learned-untrained"), ("ppo", "ppo-energy"))


def bytes_at_limit(runs: list[Run], weights: np.ndarray) -> np.ndarray:
    """The mean payload at which the best detector is right 65% of the time, for each row of weights.

    It is interpolated between the rates on logarithmic axes. Beyond them, the deflection grows as it usually does.
    """
    payloads = np.log([weights @ run.bytes / weights.sum(axis=1) for run in runs]).T
    deflections = np.log([np.max(list(run.deflections(weights).values()), axis=0) for run in runs]).T
    target, found = np.log(LIMIT_DEFLECTION), []
    for payload, deflection in zip(payloads, np.maximum.accumulate(deflections, axis=1), strict=True):
        beyond = target - np.clip(target, deflection[0], deflection[-1])
        found.append(np.exp(np.interp(target, deflection, payload) + beyond / GROWTH))
    return np.array(found)


def with_interval(values: np.ndarray, format: str) -> str:
    """The first value, and the middle 95% of the others."""
    low, high = np.quantile(values[1:], [0.025, 0.975])
    return f"{values[0]:{format}} ({low:{format}} to {high:{format}})"


def print_ratios(out: Path) -> None:
    print("| covers | photos | ours, KB | the other, KB | times the bytes |")
    for name, covers in (SETS | AT_THE_LIMIT).items():
        paths = [out / name / f"{method}.json" for method in list(covers.rates)[:2]]
        if len(paths) == 2 and all(path.exists() for path in paths):
            both = comparable(*paths)
            count = len(both[0][0].images)
            ours, other = (bytes_at_limit(runs, resampled(count)) / 1000 for runs in both)
            print(f"| {name} | {count} | {ours[0]:.3g} | {other[0]:.3g} | {with_interval(ours / other, '.1f')} |")


def print_detection(out: Path) -> None:
    print("\nThe best detector's accuracy: as its AUC implies, and as counted")
    for path in sorted(out.glob("*/*.json")):
        for run in runs_of(path):
            detector, deflection = run.best()
            counts = {name: accuracies(scores) for name, scores in run.scores.items()}
            by_count = max(counts, key=lambda name: counts[name].mean())
            counted = with_interval(resampled(len(run.images)) @ counts[by_count] / len(run.images), ".0%")
            print(
                f"{path.parent.name}, {path.stem} at {run.rate:g}, median {np.median(run.bytes):,.0f} bytes: "
                f"{ndtr(deflection / 2):.1%} by {detector}; {counted} by {by_count}"
                f"; PSNR {run.psnr:.2f}, SSIM {run.ssim:.5f}"
            )


def print_agents(out: Path) -> None:
    print("\nThe trained agent's accuracy minus the other's, in points")
    for name in SETS:
        for pair in _AGENTS:
            paths = [out / name / f"{method}.json" for method in pair]
            if all(path.exists() for path in paths):
                trained, other = (runs[-1] for runs in comparable(*paths))
                weights = resampled(len(trained.images))
                first, second = trained.deflections(weights), other.deflections(weights)
                cells = {
                    one: with_interval(100 * (ndtr(first[one] / 2) - ndtr(second[one] / 2)), ".1f") for one in first
                }
                print(name, pair, cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    for table in (print_ratios, print_detection, print_agents):
        table(out)
