"""Run `evaluate` on real covers: python benchmarks/stealth/measure.py SOURCES OUT [SET ...]

SOURCES holds the folders that docs/results.md lists. An interrupted run goes on where it stopped.
"""

import argparse
import json
from pathlib import Path

from sets import EVERY_SET

import stegra


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("sets", nargs="*", default=list(EVERY_SET), metavar="SET", help=", ".join(EVERY_SET))
    parser.add_argument("--method", action="append", help="Measure only this one.")
    arguments = parser.parse_args()
    for name in arguments.sets:
        covers, out = EVERY_SET[name], arguments.out / name
        folder = covers.prepare(arguments.sources, out / "covers")
        for method, rates in covers.rates.items():
            if not arguments.method or method in arguments.method:
                evaluation = stegra.evaluate(
                    folder, method, rates, detectors=covers.detectors, out=out / "work", force=True, **covers.options
                )
                (out / f"{method.replace(':', '-')}.json").write_text(json.dumps(evaluation.images))


if __name__ == "__main__":
    main()
