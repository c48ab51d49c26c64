"""What the commands say, and how they show that they are working."""

import json
import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from stegra.errors import OutputError, StegoError
from stegra.filenames import one_line

_PATIENCE = 1.0  # seconds before the progress line appears


def say(line: object, err: bool = False) -> None:
    click.echo(one_line(line), err=err)


def report(facts: object, err: bool = False) -> None:
    click.echo(json.dumps(facts, indent=2, default=str), err=err)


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
def progress() -> Iterator[None]:
    """On a terminal, show the library's current stage once it has worked for a second."""
    stages, done, logger = _Stages(), threading.Event(), logging.getLogger("stegra")
    display = threading.Thread(target=stages.show, args=(done,), daemon=True)
    logger.setLevel(logging.INFO)
    logger.addHandler(stages)
    if sys.stderr.isatty():
        display.start()
    try:
        yield
    finally:
        done.set()
        if display.is_alive():
            display.join()
        logger.removeHandler(stages)
