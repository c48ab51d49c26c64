"""Where a stego image or a figure goes, and what is said of it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stegra.cli import console, streams
from stegra.cli.streams import STANDARD_STREAM
from stegra.errors import OutputError
from stegra.imaging import names
from stegra.support import extras, output
from stegra.support.output import Inputs
from stegra.support.words import in_units

if TYPE_CHECKING:
    from stegra.schemes.stego import Stego

_MOST_LISTED = 20


def check_output(out: str, force: bool, inputs: Inputs) -> str | None:
    """Refuse a bad output before any work is done. Gives the format that its name asks for."""
    if out != STANDARD_STREAM:
        output.check_free(out, force, inputs)
    elif sys.stdout.isatty():
        raise OutputError("an image cannot be shown in a terminal", "redirect the output, or name a file")
    return names.for_output(out)


def check_figure(out: str, force: bool, inputs: Inputs) -> None:
    extras.require("analysis", "a figure")
    if out != STANDARD_STREAM and Path(out).suffix.lower() != ".png":
        raise click.UsageError("a figure is a PNG file: name it .png.")
    check_output(out, force, inputs)


def write(out: str, data: bytes, force: bool) -> bool:
    """Gives whether it took standard output, so that the report must go to standard error."""
    if out == STANDARD_STREAM:
        streams.write(data)
    else:
        output.write(out, data, force)
    return out == STANDARD_STREAM


def deliver(stego: "Stego", out: str, force: bool, as_json: bool) -> None:
    piped = write(out, stego.data, force)
    if as_json:
        console.report({"output": out, **stego.facts()}, err=piped)
        return
    console.inform(f"Hidden in {'standard output' if piped else out} and read back ({stego.summary()}).", err=piped)
    for line in [*listing(stego.contents), *stego.advice()]:
        console.inform(line, err=piped)


def listing(contents: dict[str, int]) -> list[str]:
    lines = [f"  {name} ({in_units(size)})" for name, size in contents.items()]
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"  and {len(lines) - _MOST_LISTED:,} more, which --json lists"]
    return lines
