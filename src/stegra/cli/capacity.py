"""stegra capacity"""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from stegra import limits
from stegra.cli import console, credentials, options, streams
from stegra.cli.streams import STANDARD_STREAM
from stegra.imaging import names


@click.command()
@options.paths("covers", "COVER...", required=True)
@options.method
@options.max_rate
@click.option("--format", type=click.Choice(list(names.SUFFIXES)), help="Of the stego image, if not the cover's own.")
@options.allow_detectable
@options.spare
@options.recipient
@options.cluster
@options.reporting
def capacity(
    covers: tuple[str, ...], spare: int, recipients: tuple[str, ...], cluster: str | None, as_json: bool, **choices: Any
) -> None:
    """Say how many bytes fit in each cover, the roomiest first.

    The first figure is the default limit, at which our best detector is right at most 65% of the time.
    A cover may be a folder of images. The total is then what hide --spread fits in all of them.

    \b
    Example:
      stegra capacity beach.jpg forest.png
    """
    from stegra.api import folders, spreading

    if spare and not any(map(os.path.isdir, covers)):
        raise click.UsageError("--spare is for a folder of photos.")
    count = len(credentials.public_keys(recipients))
    paths = [Path(cover) for cover in covers if cover != STANDARD_STREAM]
    with console.progress(ticking=len(covers) == 1 and not os.path.isdir(covers[0])):
        chosen = spreading.Choices(**choices)
        rows = folders.survey(paths, cluster, chosen, spare, count)
        if STANDARD_STREAM in covers:
            found = chosen.weigh(streams.read(limits.IMAGE_FILE_BYTES)).survey(count)
            rows.append({"image": STANDARD_STREAM, **asdict(found)})
    rows.sort(key=lambda row: -row.get("bytes", -1))
    if not as_json:
        usable = [row for row in rows if "error" not in row]
        for row in usable:
            others = f"{row['detectable_bytes']:>9,} with --allow-detectable, {row['robust_bytes']:>3} with --robust"
            console.say(f"{row['bytes']:>11,} bytes  ({others})  {row['image']}")
            if row["robust_note"]:
                console.inform(f"{row['image']}: {row['robust_note']}.")
        for total in {row["album_bytes"] for row in usable if "album_bytes" in row}:
            console.say(
                f"{total:>11,} bytes  in total, as one album with --spread{f' --spare {spare}' if spare else ''}"
            )
        for detection in dict.fromkeys(row["detection"] for row in usable if row["bytes"]):
            console.inform(f"When full: {detection}.")
    console.summarise(rows, as_json)
