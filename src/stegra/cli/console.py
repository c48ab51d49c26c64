"""What the commands say, and how they show that they are working."""

import logging
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import click

from stegra.cli import streams
from stegra.errors import OutputError, StegoError
from stegra.support import tables
from stegra.support.filenames import one_line

_PATIENCE = 1.0  # seconds before the progress line appears
_MOST_HINTS = 3


def say(line: object, err: bool = False) -> None:
    """A result."""
    _write(one_line(line) + "\n", err)


def inform(line: object, err: bool = False) -> None:
    """A remark on work that is done. --quiet leaves it out, and the work stands even if it cannot be shown."""
    if not is_quiet():
        with suppress(OutputError):
            say(line, err)


def report(facts: object, err: bool = False) -> None:
    _write(tables.as_json(facts) + "\n", err)


def table(rows: tables.Rows) -> None:
    for line in tables.as_lines([{name: one_line(value) for name, value in row.items()} for row in rows]):
        say(line)


def is_quiet() -> bool:
    context = click.get_current_context(silent=True)
    return bool(context and context.meta.get("quiet"))


def report_failure(error: StegoError, as_json: bool) -> None:
    if as_json:
        with suppress(OutputError):
            report({"error": str(error), "hint": error.hint, "kind": type(error).__name__})
    say(f"error: {error}.", err=True)
    if error.hint:
        say(f"hint: {error.hint}.", err=True)


def summarise(rows: list[dict[str, Any]], as_json: bool, did: str | None = None, details: Iterable[str] = ()) -> None:
    """Report on many images. The command fails if any of them did."""
    failed = [row for row in rows if "error" in row]
    if as_json:
        report(rows)
    for row in failed:
        say(f"error: {row['image']}: {row['error']}.", err=True)
    for hint in list(dict.fromkeys(row["hint"] for row in failed if row["hint"]))[:_MOST_HINTS]:
        say(f"hint: {hint}.", err=True)
    if did and not as_json:
        inform(f"{did} {len(rows) - len(failed):,} of {len(rows):,} images.")
        for line in [*details, *dict.fromkeys(line for row in rows for line in row.get("advice", ()))]:
            inform(line)
    if failed:
        raise click.exceptions.Exit(1)


def _write(text: str, err: bool) -> None:
    """If standard error fails, there is nowhere left to say so."""
    stream = sys.stderr if err else sys.stdout
    with suppress(OutputError) if err else nullcontext(), streams.writing_to(stream):
        stream.write(text)


class _Stages(logging.Handler):
    """Remembers the stage that the library last logged. The first compile is announced even off a terminal."""

    def __init__(self) -> None:
        super().__init__()
        self.stage = "starting"
        self.compiled = False

    def emit(self, record: logging.LogRecord) -> None:
        if record.name != "stegra.compile":
            self.stage = record.getMessage()
        elif not self.compiled:
            self.compiled = True
            _write(("\r\033[K" if sys.stderr.isatty() else "") + f"first run: {record.getMessage()}\n", err=True)

    def show(self, done: threading.Event) -> None:
        started = time.monotonic()
        if done.wait(_PATIENCE):
            return
        while not done.wait(0.1):
            click.echo(f"\r\033[K{self.stage}... {time.monotonic() - started:.0f} s", err=True, nl=False)
        click.echo("\r\033[K", err=True, nl=False)


@contextmanager
def progress(ticking: bool = True) -> Iterator[None]:
    """On a terminal, show the library's stage once it has worked for a second, unless it draws a bar of its own."""
    if is_quiet():
        yield
        return
    stages = _Stages()
    done = threading.Event()
    logger = logging.getLogger("stegra")
    display = threading.Thread(target=stages.show, args=(done,), daemon=True)
    logger.setLevel(logging.INFO)
    logger.addHandler(stages)
    if ticking and sys.stderr.isatty():
        display.start()
    try:
        yield
    finally:
        done.set()
        if display.is_alive():
            display.join()
        logger.removeHandler(stages)
