"""Where a stego image goes, and what is said of it."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from stegra.cli import console
from stegra.cli.options import STANDARD_STREAM
from stegra.errors import OutputError
from stegra.imaging import names
from stegra.support import output

if TYPE_CHECKING:
    from stegra.schemes.stego import Stego


def check_output(out: str, force: bool, inputs: Iterable[str | Path]) -> str | None:
    """Refuse a bad output before any work is done. Gives the format that its name asks for."""
    if out != STANDARD_STREAM:
        output.check_free(Path(out), force, inputs)
    elif sys.stdout.isatty():
        raise OutputError("an image cannot be shown in a terminal", "redirect the output, or name a file with -o")
    return names.for_output(out)


def deliver(stego: "Stego", out: str, force: bool, as_json: bool) -> None:
    """Write the stego image and say what was done; on stderr, if the image takes stdout."""
    piped = out == STANDARD_STREAM
    if piped:
        console.write_stdout(stego.data)
    else:
        stego.save(out, force)
    if as_json:
        console.report({"output": out, **stego.facts()}, err=piped)
        return
    console.say(f"Hidden in {'standard output' if piped else out} and read back ({stego.summary()}).", err=piped)
    for line in stego.advice():
        console.say(line, err=piped)
