"""stegra evaluate"""

from pathlib import Path
from typing import Any

import click

import stegra
from stegra.cli import console, options
from stegra.research.evaluation.study import DETECTORS, Study


def _split(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[Any]:
    parts = [part.strip() for value in values for part in value.split(",")]
    kinds = {"rates": click.FloatRange(0, min_open=True), "detectors": click.Choice(DETECTORS)}
    return [kinds.get(str(option.name), click.STRING).convert(part, option, context) for part in parts]


def _listed(name: str, default: str, help: str) -> Any:
    return click.option(
        f"--{name}", f"{name}s", multiple=True, default=[default], callback=_split, show_default=True, help=help
    )


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@_listed(
    "method", "learned", "Any method of hide or hide-image, default, robust, none or steghide. NAME:FILE names weights."
)
@_listed("rate", "0.4", "Bits for each sample, or for each non-zero AC coefficient of a JPEG.")
@_listed("detector", "features", "srm, dctr, xunet or none. features is dctr for JPEG and srm for the rest.")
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
@options.as_json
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
    for table in evaluation.tables:
        if table.rows and table.title not in ("Failures", "As published"):
            console.say(table.title)
            console.table(table.rows)
    if evaluation.failures:
        console.say(f"{len(evaluation.failures)} failed and were left out; the report says why.")
    console.say(f"Wrote {out / 'report.html'}")
