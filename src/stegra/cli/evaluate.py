"""stegra evaluate"""

from pathlib import Path
from typing import Any

import click

import stegra
from stegra.cli import console, options
from stegra.research.evaluation.study import Study
from stegra.research.steganalysis.registry import DETECTORS

_RATE: Any = click.FloatRange(0, min_open=True)


def _split(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[Any] | None:
    parts = [part.strip() for value in values for part in value.split(",")]
    if option.name == "rates":
        return [_RATE.convert(part, option, context) for part in parts] or None
    return [options.importable(part) for part in parts] or None


def _listed(name: str, help: str) -> Any:
    return click.option(f"--{name}", f"{name}s", multiple=True, callback=_split, help=help)


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@_listed(
    "method",
    "Any method of hide or hide-image, default, robust, none or steghide. NAME:FILE names weights, and "
    "module:function your own.  [default: learned]",
)
@_listed("rate", "Bits for each sample, or for each non-zero AC coefficient of a JPEG.  [default: 0.4]")
@_listed(
    "detector",
    f"{', '.join(DETECTORS)} or none; xunet:FILE; or your own, as module:object. features is dctr for JPEG and srm for "
    "the rest.  [default: features, and none for pictures]",
)
@click.option("--stegos", multiple=True, type=click.Path(), help="Judge a folder of stego images made elsewhere.")
@click.option(
    "-o",
    "--output",
    "out",
    type=click.Path(path_type=Path),
    default="evaluation",
    show_default=True,
    help="The folder for the results.",
)
@options.from_fields(Study)
@options.cluster
@options.force
@options.reporting
def evaluate(folder: Path, out: Path, as_json: bool, **choices: Any) -> None:
    """Measure quality and detectability on a folder of images.

    Writes JSON, CSV and an HTML report. Run again after an interruption, it goes on where it stopped. --method,
    --rate and --detector may be repeated, or take a list with commas.

    \b
    Examples:
      stegra evaluate covers --method hill,learned --rate 0.2,0.4 --grey-256
      stegra evaluate pairs --method coded,stegot -o pictures
    """
    with console.progress(ticking=False):
        evaluation = stegra.evaluate(folder, out=out, **choices)
    if as_json:
        console.report(evaluation.facts())
        return
    for table in evaluation.report.tables:
        if table.rows and table.is_for_terminal:
            console.say(table.title)
            console.table(table.rows)
    if evaluation.failures:
        console.say(f"{len(evaluation.failures)} failed and were left out; the report says why.")
    console.inform(f"Wrote {out / 'report.html'}")
