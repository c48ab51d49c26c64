"""What the commands say, and how they show that they are working."""

import logging
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from stegra.errors import OutputError, StegoError
from stegra.support import tables
from stegra.support.filenames import one_line

_PATIENCE = 1.0  # seconds before the progress line appears


def say(line: object, err: bool = False) -> None:
    click.echo(one_line(line), err=err)


def report(facts: object, err: bool = False) -> None:
    click.echo(tables.as_json(facts), err=err)


def table(rows: tables.Rows) -> None:
    for line in tables.as_lines([{name: one_line(value) for name, value in row.items()} for row in rows]):
        click.echo(line)


def write_stdout(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        raise OutputError(f"cannot write to standard output: {error.strerror}") from None


def report_failure(error: StegoError, as_json: bool) -> None:
    if as_json:
        report({"error": str(error), "hint": error.hint, "kind": type(error).__name__})
    say(f"error: {error}.", err=True)
    if error.hint:
        say(f"hint: {error.hint}.", err=True)


def summarise(rows: Iterable[dict[str, Any]], as_json: bool, did: str | None = None) -> None:
    """Report on many images. The command fails if any of them did."""
    with progress(ticking=False):
        listed = list(rows)
    failed = [row for row in listed if "error" in row]
    if as_json:
        report(listed)
    for row in failed:
        say(f"error: {row['image']}: {row['error']}.", err=True)
    if len(listed) == 1 and failed and failed[0]["hint"]:
        say(f"hint: {failed[0]['hint']}.", err=True)
    if did and not as_json:
        say(f"{did} {len(listed) - len(failed):,} of {len(listed):,} images.")
        for line in dict.fromkeys(line for row in listed for line in row.get("advice", ())):
            say(line)
    if failed:
        raise click.exceptions.Exit(1)


class _Stages(logging.Handler):
    """Remembers the stage that the library last logged. The first compile is announced even off a terminal."""

    def __init__(self) -> None:
        super().__init__()
        self.stage, self.compiled = "starting", False

    def emit(self, record: logging.LogRecord) -> None:
        if record.name != "stegra.compile":
            self.stage = record.getMessage()
        elif not self.compiled:
            self.compiled = True
            click.echo(("\r\033[K" if sys.stderr.isatty() else "") + f"first run: {record.getMessage()}", err=True)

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
    stages, done, logger = _Stages(), threading.Event(), logging.getLogger("stegra")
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
