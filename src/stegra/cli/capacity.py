"""stegra capacity"""

from pathlib import Path

import click

from stegra.cli import console, options
from stegra.cli.options import STANDARD_STREAM


@click.command()
@click.argument("covers", nargs=-1, required=True, type=options.PATH, metavar="COVER...")
@options.method
@options.max_rate
@options.cluster
@options.as_json
def capacity(
    covers: tuple[str, ...], method: str | None, max_rate: float | None, cluster: str | None, as_json: bool
) -> None:
    """Say how many bytes fit in each cover, the roomiest first.

    A cover may be a folder of images.

    \b
    Example:
      stegra capacity beach.jpg forest.png
    """
    from stegra.api import folders, hiding

    with console.progress(ticking=len(covers) == 1 and not Path(covers[0]).is_dir()):
        rows = list(
            folders.survey([Path(cover) for cover in covers if cover != STANDARD_STREAM], method, max_rate, cluster)
        )
        if STANDARD_STREAM in covers:
            rows.append({"image": STANDARD_STREAM, **hiding.survey(options.image(STANDARD_STREAM), method, max_rate)})
    rows.sort(key=lambda row: -row.get("bytes", -1))
    if not as_json:
        for row in (row for row in rows if "error" not in row):
            console.say(f"{row['bytes']:>11,} bytes  ({row['robust_bytes']:>3} with --robust)  {row['image']}")
        for format, words in {
            row["format"] == "jpeg": row["detection"] for row in reversed(rows) if "error" not in row
        }.items():
            console.say(f"For a full {'JPEG' if format else 'lossless image'}: {words}.")
    console.summarise(rows, as_json)
