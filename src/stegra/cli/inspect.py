"""stegra inspect"""

import os
from pathlib import Path
from typing import Any

import click

import stegra
from stegra.cli import console, options
from stegra.cli.streams import STANDARD_STREAM
from stegra.support.words import as_sentence


@click.command()
@options.paths("images", "IMAGE|FOLDER...", required=True)
@options.cluster
@options.reporting
def inspect(images: tuple[str, ...], cluster: str | None, as_json: bool) -> None:
    """Say whether images show signs of a message from any tool, and how good they are as covers.

    It needs no passphrase. Finding nothing does not show that there is no message.

    \b
    Example:
      stegra inspect beach.jpg album
    """
    from stegra.api import folders

    with console.progress(ticking=len(images) == 1 and not os.path.isdir(images[0])):
        rows = folders.inspect([Path(image) for image in images if image != STANDARD_STREAM], cluster)
        if STANDARD_STREAM in images:
            rows.append({"image": STANDARD_STREAM, **stegra.inspect(options.image(STANDARD_STREAM)).facts()})
    inspected = [row for row in rows if "error" not in row]
    if not as_json:
        for row in inspected:
            _describe(row)
        if len(inspected) > 1:
            console.say(
                f"Signs of a message in {sum(row['suspicious'] for row in inspected):,} of {len(inspected):,} images."
            )
        if not all(row["suspicious"] for row in inspected):
            console.inform("A well-hidden message leaves no sign that these tests can find.")
    console.summarise(rows, as_json)


def _describe(row: dict[str, Any]) -> None:
    console.say(row["image"])
    for finding in row["findings"]:
        console.say(f"  Sign of a message: {finding['description']}.")
    if not row["findings"]:
        console.say("  Signs of a message: nothing was found.")
    console.say(f"  As a cover: {row['cover']}.")
    for reason in row["reasons"]:
        console.say(f"    {as_sentence(reason)}")
