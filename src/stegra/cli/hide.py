"""stegra hide"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import stegra
from stegra import limits
from stegra.cli import console, options, passphrase, streams
from stegra.cli.delivery import check_output, deliver, listing
from stegra.cli.streams import STANDARD_STREAM

if TYPE_CHECKING:
    from stegra.container.gathering import SecretSource


@click.command()
@click.argument("cover", type=options.PATH)
@options.paths("files", "[FILE]...")
@click.option(
    "--text", help="Hide this text. Other users of this machine can see arguments; standard input is private."
)
@click.option(
    "-o",
    "--output",
    "out",
    required=True,
    type=options.PATH,
    help="The stego image, - for stdout, or a folder for a folder of covers.",
)
@options.method
@options.max_rate
@click.option("--robust", is_flag=True, help="Hide a short message that survives recompression and resizing.")
@click.option("--weights", type=click.Path(), help="Your own policy for the ppo or the learned method.")
@options.of_the_cover
@options.cluster
@options.passphrase_file
@options.force
@options.reporting
def hide(
    cover: str,
    files: tuple[str, ...],
    text: str | None,
    out: str,
    cluster: str | None,
    passphrase_file: str | None,
    force: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Hide files, folders, text or standard input in a photo.

    If COVER is a folder, the secret is hidden in each of its images.

    \b
    Examples:
      stegra hide photo.jpg report.pdf -o holiday.jpg
      stegra hide photo.png --text "meet at noon" -o note.png
      tar c notes | stegra hide photo.jpg -o holiday.jpg
    """
    _check_usage(files, text)
    sources = files or ([] if text is not None else [STANDARD_STREAM])
    if options.is_folder(cover, cluster, out):
        from stegra.api import folders

        inputs = options.inputs(*sources, passphrase_file, choices["weights"])
        phrase = passphrase.for_hiding(passphrase_file)
        with console.progress(ticking=False):
            rows = folders.hide(Path(cover), _secret(files, text), phrase, Path(out), force, cluster, choices, inputs)
        contents: dict[str, int] = next((row["contents"] for row in rows if "contents" in row), {})
        console.summarise(rows, as_json, "Hidden in", listing(contents))
        return
    format = check_output(out, force, options.inputs(cover, *sources, passphrase_file, choices["weights"]))
    phrase = passphrase.for_hiding(passphrase_file)
    source = options.image(cover)
    secret = _secret(files, text)
    with console.progress():
        stego = stegra.hide(source, secret, phrase, format=format, **choices)
    deliver(stego, out, force, as_json)


def _check_usage(files: tuple[str, ...], text: str | None) -> None:
    if files and text is not None:
        raise click.UsageError("give files or --text, not both.")
    if STANDARD_STREAM in files and len(files) > 1:
        raise click.UsageError("standard input can be only the whole secret.")
    if text is None and not files and sys.stdin.isatty():
        raise click.UsageError("name the files to hide, give --text, or pipe the secret in.")


def _secret(files: tuple[str, ...], text: str | None) -> "SecretSource":
    if text is not None:
        return text
    if files not in ((), (STANDARD_STREAM,)):
        return files
    data = streams.read(limits.SECRET_BYTES)
    if not data and not files:
        raise click.UsageError("name the files to hide, give --text, or pipe the secret in.")
    return data
