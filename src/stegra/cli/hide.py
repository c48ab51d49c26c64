"""stegra hide"""

import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

import stegra
from stegra import limits, output
from stegra.cli import console, options
from stegra.cli.options import STANDARD_STREAM
from stegra.errors import OutputError
from stegra.formats import names

if TYPE_CHECKING:
    from stegra.secret import SecretSource
    from stegra.stego import Stego


@click.command()
@click.argument("cover", type=options.PATH)
@click.argument("files", nargs=-1, type=options.PATH, metavar="[FILE]...")
@click.option("--text", help="Hide this text. Other users of this machine can see arguments; standard input is private.")
@click.option("-o", "--output", "out", required=True, type=options.PATH, help="The stego image, or - for stdout.")
@options.method
@options.max_rate
@options.strip_metadata
@options.passphrase_file
@options.force
@options.as_json
def hide(
    cover: str,
    files: tuple[str, ...],
    text: str | None,
    out: str,
    method: str | None,
    max_rate: float | None,
    strip_metadata: bool,
    passphrase_file: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Hide files, folders, text or standard input in a photo.

    \b
    Examples:
      stegra hide photo.jpg report.pdf -o holiday.jpg
      stegra hide photo.png --text "meet at noon" -o note.png
      tar c notes | stegra hide photo.jpg -o holiday.jpg
    """
    _check_usage(cover, files, text)
    format = check_output(out, force, [cover, *files, *filter(None, [passphrase_file])])
    passphrase = options.passphrase(passphrase_file, confirm=True)
    source, secret = options.image(cover), _secret(files, text)
    with console.progress():
        stego = stegra.hide(source, secret, passphrase, method, max_rate, format=format, strip_metadata=strip_metadata)
    summary = f"{stego.method}, {stego.rate:.2g} bits per {stego.unit}, {stego.changes:,} changes"
    deliver(stego, out, force, as_json, summary)


def _check_usage(cover: str, files: tuple[str, ...], text: str | None) -> None:
    from_stdin = text is None and files in ((), (STANDARD_STREAM,))
    if files and text is not None:
        raise click.UsageError("give files or --text, not both.")
    if (STANDARD_STREAM in files and len(files) > 1) or (from_stdin and cover == STANDARD_STREAM):
        raise click.UsageError("standard input can be only the cover, or only the whole secret.")
    if from_stdin and not files and sys.stdin.isatty():
        raise click.UsageError("name the files to hide, give --text, or pipe the secret in.")


def _secret(files: tuple[str, ...], text: str | None) -> "SecretSource":
    if text is not None:
        return text
    if files not in ((), (STANDARD_STREAM,)):
        return files
    data = options.read_stdin(limits.SECRET_BYTES)
    if not data and not files:
        raise click.UsageError("name the files to hide, give --text, or pipe the secret in.")
    return data


def check_output(out: str, force: bool, inputs: Iterable[str | Path]) -> str | None:
    """Refuse a bad output before any work is done. Gives the format that its name asks for."""
    if out != STANDARD_STREAM:
        output.check_free(Path(out), force, inputs)
    elif sys.stdout.isatty():
        raise OutputError("an image cannot be shown in a terminal", "redirect the output, or name a file with -o")
    return names.for_output(out)


def deliver(stego: "Stego", out: str, force: bool, as_json: bool, summary: str) -> None:
    """Write the stego image and say what was done; on stderr, if the image takes stdout."""
    piped = out == STANDARD_STREAM
    if piped:
        console.write_stdout(stego.data)
    else:
        stego.save(out, force)
    if as_json:
        facts = {name: value for name, value in asdict(stego).items() if name != "data"}
        console.report({"output": out, **facts}, err=piped)
        return
    console.say(f"Hidden in {'standard output' if piped else out} and read back ({summary}).", err=piped)
    for note in stego.notes:
        console.say(f"{note[0].upper()}{note[1:]}.", err=piped)
