"""The `stegra` command. Its modules import nothing heavy until a verb runs."""

import atexit
import gc
import os
import signal
import sys
import warnings
from typing import Any

import click

from stegra.cli import console, streams
from stegra.cli.capacity import capacity
from stegra.cli.compare import compare
from stegra.cli.evaluate import evaluate
from stegra.cli.hide import hide
from stegra.cli.hide_image import hide_image
from stegra.cli.inspect import inspect
from stegra.cli.keygen import keygen
from stegra.cli.policy_map import policy_map
from stegra.cli.reveal import reveal
from stegra.cli.train import train
from stegra.cli.ui import ui
from stegra.errors import StegoError
from stegra.support import interrupts


class _Verbs(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows, click would expand ~, $ and % in every argument, a secret text too.
        options["windows_expand_args"] = False
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        status = 1
        try:
            return super().invoke(ctx)
        except StegoError as error:
            failure = error
        except MemoryError:
            failure = StegoError("out of memory", "use a smaller image")
        except OSError as error:
            failure = _of_the_system(error)
        except KeyboardInterrupt as interruption:
            failure = StegoError("interrupted before the work was done; no partial file is left")
            status = 128 + getattr(interruption, "number", signal.SIGINT)
        console.report_failure(failure, ctx.meta.get("as_json", False))
        raise click.exceptions.Exit(status)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _of_the_system(error: OSError) -> StegoError:
    streams.abandon(sys.stdout)
    return StegoError(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))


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


for _verb in (hide, reveal, hide_image, capacity, keygen, inspect, compare, ui, evaluate, train, policy_map):
    verbs.add_command(_verb)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # stegra brings its own threads
    gc.set_threshold(500_000)  # importing numba makes many objects and little garbage
    bytes(16 << 20)  # once glibc has freed so large a block, it keeps smaller ones for reuse, which saves page faults
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    streams.prepare()
    interrupts.raise_on_signals()
    atexit.register(_leave)  # the first to be registered is the last to run
    try:
        _run()
    except BaseException as ending:
        if not isinstance(ending, SystemExit) or ending.code:
            atexit.unregister(_leave)
        raise


def _run() -> None:
    try:
        verbs(prog_name="stegra")
    except OSError as error:  # click could not print its help or a usage error
        console.report_failure(_of_the_system(error), as_json=False)
        sys.exit(1)


def _leave() -> None:
    """After a success. Taking numba's modules apart would add a tenth to a small job's time."""
    sys.stdout.flush()
    os._exit(0)
