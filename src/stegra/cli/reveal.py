"""stegra reveal"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

import stegra
from stegra.cli import console, options, passphrase, streams
from stegra.cli.streams import STANDARD_STREAM
from stegra.errors import InputError, OutputError
from stegra.support import output
from stegra.support.filenames import printable

if TYPE_CHECKING:
    from stegra.container.payload import Secret


@click.command()
@click.argument("stego", type=options.PATH)
@click.option("-o", "--output", "out", type=options.PATH, help="A file, a folder for several files, or - for stdout.")
@options.stegot_weights
@options.cluster
@options.passphrase_file
@options.force
@options.reporting
def reveal(
    stego: str,
    out: str | None,
    weights: str | None,
    cluster: str | None,
    passphrase_file: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Get back what is hidden in an image.

    Without -o, text is printed and files get their own names in the current folder. If STEGO is a folder, each
    image's secret goes into a folder of that image's name, under -o.

    \b
    Examples:
      stegra reveal holiday.jpg
      stegra reveal holiday.jpg -o report.pdf
    """
    if out == STANDARD_STREAM and as_json:
        raise click.UsageError("--json and -o - both need standard output.")
    if options.is_folder(stego, cluster, out):
        from stegra.api import folders

        phrase = passphrase.for_revealing(passphrase_file)
        with console.progress(ticking=False):
            rows = folders.reveal(Path(stego), phrase, Path(str(out)), cluster, weights)
        console.summarise(rows, as_json, "Revealed from")
        return
    inputs = options.inputs(stego, passphrase_file, weights)
    if out and out != STANDARD_STREAM and os.path.isfile(out):
        output.check_free(out, force, inputs)
    phrase = passphrase.for_revealing(passphrase_file)
    source = options.image(stego)
    with console.progress():
        secret = stegra.reveal(source, phrase, weights=weights)
    facts = {"kind": secret.kind.name.lower()}
    if out == STANDARD_STREAM or (out is None and not secret.files):
        if as_json:
            console.report(facts | {"text": _as_text(secret)})
        else:
            _print(secret)
        return
    written = secret.save(out or ".", force)
    if as_json:
        console.report(facts | {"files": written})
        return
    for path in written:
        console.inform(f"Wrote {path}")
    if secret.is_single and not output.names_folder(out or ".") and os.path.getsize(written[0]) != len(secret.data):
        console.inform(f"It was converted from {next(iter(secret.files))}, as its name asks. That name keeps it exact.")


def _as_text(secret: "Secret") -> str:
    try:
        return secret.text
    except InputError:
        raise OutputError("the secret is not text", "name a file for it with -o") from None


def _print(secret: "Secret") -> None:
    if not secret.is_single and len(secret.files) > 1:
        raise OutputError(f"the secret is {len(secret.files)} files", "name a folder for them with -o")
    if sys.stdout.isatty():
        with streams.writing_to(sys.stdout):
            print(printable(_as_text(secret)).removesuffix("\n"))
    else:
        streams.write(secret.data)
