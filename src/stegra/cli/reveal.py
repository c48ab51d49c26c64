"""stegra reveal"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

import stegra
from stegra.cli import console, options
from stegra.cli.options import STANDARD_STREAM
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
@options.as_json
def reveal(
    stego: str,
    out: str | None,
    weights: str | None,
    cluster: str | None,
    passphrase_file: Path | None,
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

        rows = folders.reveal(
            Path(stego), options.passphrase(passphrase_file, confirm=False), Path(str(out)), cluster, weights
        )
        console.summarise(rows, as_json, "Revealed from")
        return
    if out and out != STANDARD_STREAM and Path(out).is_file():
        output.check_free(Path(out), force, [stego, *filter(None, [passphrase_file])])
    passphrase, source = options.passphrase(passphrase_file, confirm=False), options.image(stego)
    with console.progress():
        secret = stegra.reveal(source, passphrase, weights=weights)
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
    else:
        for path in written:
            console.say(f"Wrote {path}")


def _as_text(secret: "Secret") -> str:
    try:
        return secret.text
    except InputError:
        raise OutputError("the secret is not text", "name a file for it with -o") from None


def _print(secret: "Secret") -> None:
    if not secret.is_single and len(secret.files) > 1:
        raise OutputError(f"the secret is {len(secret.files)} files", "name a folder for them with -o")
    if sys.stdout.isatty():
        click.echo(printable(_as_text(secret)).removesuffix("\n"))
    else:
        console.write_stdout(secret.data)
