"""What an evaluation found, and the files that it is written to."""

import base64
import os
from dataclasses import dataclass, field
from pathlib import Path

from stegra.research.evaluation.report import Report
from stegra.research.evaluation.summaries import Row
from stegra.support import output, tables

_FILES = ("summary.csv", "images.csv", "report.html", "results.json")


@dataclass(frozen=True)
class Evaluation:
    study: Row
    """What was asked for, of which folder, and stegra's version."""
    detectors: dict[str, str]
    """What each detector is."""
    summary: list[Row]
    """A row for each method and rate. A name that ends in _low or _high is an end of a 95% interval."""
    differences: list[Row]
    """Paired differences between two methods."""
    images: list[Row] = field(repr=False)
    failures: list[Row]
    report: Report = field(repr=False)

    def facts(self) -> Row:
        return {name: getattr(self, name) for name in ("study", "detectors", "summary", "differences", "failures")}

    def html(self) -> str:
        """One page that needs no other file."""
        import jinja2

        pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
        figures = {caption: base64.b64encode(png).decode() for caption, png in self.report.figures.items()}
        return pages.get_template("report.html").render(evaluation=self, figures=figures, columns=tables.columns)

    def save(self, folder: str | os.PathLike[str], force: bool = False) -> None:
        """Write summary.csv, images.csv, report.html and results.json."""
        claim(Path(folder), force)
        contents = (
            tables.as_csv(self.summary),
            tables.as_csv(self.images),
            self.html().encode(errors="backslashreplace"),
            tables.as_json(self.facts() | {"images": self.images}).encode(),
        )
        for name, data in zip(_FILES, contents, strict=True):
            output.write(Path(folder) / name, data, force)


def claim(folder: Path, force: bool) -> Path:
    """Check that the results can be written there. Gives the place for the work in progress."""
    output.make_folder(folder)
    for name in _FILES:
        output.check_free(folder / name, force)
    return folder / ".cache"
