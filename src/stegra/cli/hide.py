"""stegra hide"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import stegra
from stegra import limits
from stegra.cli import console, credentials, options, streams
from stegra.cli.delivery import check_output, deliver, listing
from stegra.cli.streams import STANDARD_STREAM
from stegra.support.words import counted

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
@click.option("--spread", is_flag=True, help="Share the secret among the photos of a folder, as an album.")
@options.spare
@options.method
@options.max_rate
@click.option("--robust", is_flag=True, help="Hide a short message that survives being sent, cropped or filtered.")
@click.option("--weights", type=click.Path(), help="Your own policy for the ppo or the learned method.")
@options.of_the_cover
@options.cluster
@options.recipient
@options.passphrase_file
@options.force
@options.reporting
def hide(
    cover: str,
    files: tuple[str, ...],
    text: str | None,
    out: str,
    spread: bool,
    spare: int,
    cluster: str | None,
    recipients: tuple[str, ...],
    passphrase_file: str | None,
    force: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Hide files, folders, text or standard input in a photo.

    If COVER is a folder, the secret is hidden in each of its images, or with --spread across all of them.

    \b
    Examples:
      stegra hide photo.jpg report.pdf -o holiday.jpg
      stegra hide photo.png --text "meet at noon" -o note.png
      tar c notes | stegra hide photo.jpg -o holiday.jpg
      stegra hide photos passwords.kdbx --spread --spare 2 -o album
      stegra hide photo.jpg report.pdf -r colleague.pub -o holiday.jpg
    """
    _check_usage(files, text)
    is_folder = options.is_folder(cover, cluster)
    _check_folder_usage(is_folder, out, spread, spare, choices["robust"])
    sources = files or ([] if text is not None else [STANDARD_STREAM])
    inputs = options.inputs(*sources, *recipients, passphrase_file, choices["weights"], None if is_folder else cover)
    format = None if is_folder else check_output(out, force, inputs)
    credential = credentials.for_hiding(recipients, passphrase_file)
    if not is_folder:
        source = options.image(cover)
        secret = _secret(files, text)
        with console.progress():
            stego = stegra.hide(source, secret, credential, format=format, **choices)
        deliver(stego, out, force, as_json)
        return
    from stegra.api import folders, spreading

    secret = _secret(files, text)
    if spread:
        del choices["robust"]
        with console.progress(ticking=False):
            work = spreading.Spreading(secret, credential, spare, spreading.Choices(**choices))
            rows = folders.spread(Path(cover), work, Path(out), force, cluster, inputs)
        _report_album(rows, out, spare, as_json)
        return
    with console.progress(ticking=False):
        rows = folders.hide(Path(cover), secret, credential, Path(out), force, cluster, choices, inputs)
    contents: dict[str, int] = next((row["contents"] for row in rows if "contents" in row), {})
    console.summarise(rows, as_json, "Hidden in", listing(contents))


def _report_album(rows: list[dict[str, Any]], out: str, spare: int, as_json: bool) -> None:
    used = [row for row in rows if "output" in row]
    for row in rows:
        if "unused" in row:
            console.inform(f"warning: {row['image']} was left out: {row['unused']}.", err=True)
    if as_json:
        console.report(rows)
        return
    losses = f"Any {spare:,} may be lost" if spare else "None may be lost; --spare allows for that"
    console.inform(f"Spread over {counted(len(used), 'photo')} in {out} and read back. {losses}.")
    for line in [*listing(used[0]["contents"]), *dict.fromkeys(line for row in used for line in row["advice"])]:
        console.inform(line)


def _check_folder_usage(is_folder: bool, out: str, spread: bool, spare: int, robust: bool) -> None:
    if is_folder and out == STANDARD_STREAM:
        raise click.UsageError("a folder of images needs a folder for the results: name it with -o.")
    if spread and not is_folder:
        raise click.UsageError("--spread needs a folder of photos as the cover.")
    if spread and robust:
        raise click.UsageError("a robust message cannot be spread: leave out --robust or --spread.")
    if spare and not spread:
        raise click.UsageError("--spare is for an album: add --spread.")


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
