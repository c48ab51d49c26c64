"""stegra capacity"""

import click

import stegra
from stegra.cli import console, options
from stegra.errors import StegoError


@click.command()
@click.argument("covers", nargs=-1, required=True, type=options.PATH, metavar="COVER...")
@options.method
@options.max_rate
@options.as_json
def capacity(covers: tuple[str, ...], method: str | None, max_rate: float | None, as_json: bool) -> None:
    """Say how many bytes fit in each cover, the roomiest first.

    \b
    Example:
      stegra capacity beach.jpg forest.png
    """
    rows, failed = [], []
    with console.progress():
        for cover in covers:
            try:
                rows.append((stegra.capacity(options.image(cover), method, max_rate), cover))
            except StegoError as error:
                failed.append((cover, error))
    for size, cover in sorted(rows, reverse=True):
        console.say(f"{size:>12,} bytes  {cover}")
