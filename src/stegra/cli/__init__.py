"""The `stegra` command. Its modules import nothing heavy until a verb runs."""

import gc
import os
import sys
import warnings
from typing import Any

import click

from stegra.cli import console
from stegra.cli.capacity import capacity
from stegra.cli.compare import compare
from stegra.cli.evaluate import evaluate
from stegra.cli.hide import hide
from stegra.cli.hide_image import hide_image
from stegra.cli.policy_map import policy_map
from stegra.cli.reveal import reveal
from stegra.cli.train import train
from stegra.cli.ui import ui
from stegra.errors import StegoError


class _Verbs(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except StegoError as error:
            console.report_failure(error, ctx.meta.get("json", False))
        except MemoryError:
            console.report_failure(StegoError("out of memory", "use a smaller image"), ctx.meta.get("json", False))
        raise click.exceptions.Exit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="stegra")
def verbs() -> None:
    """Hide files and pictures in images, and measure how well they are hidden.

    \b
    Example:
      stegra hide photo.jpg report.pdf -o holiday.jpg
      stegra reveal holiday.jpg

    \b
    Completion, for bash (or zsh, or fish):
      eval "$(_STEGRA_COMPLETE=bash_source stegra)"
    """


for _verb in (hide, reveal, hide_image, capacity, compare, ui, evaluate, train, policy_map):
    verbs.add_command(_verb)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # stegra brings its own threads
    gc.set_threshold(500_000)  # importing numba makes many objects and little garbage
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    try:
        verbs(prog_name="stegra")
    finally:
        gc.freeze()  # and collecting them on the way out would take a tenth of a second
