"""stegra policy-map"""

from pathlib import Path

import click

from stegra.cli import console, options
from stegra.support import output


@click.command("policy-map")
@click.argument("cover", type=options.PATH)
@click.option("-o", "--output", "out", required=True, type=click.Path(path_type=Path), help="The figure, a PNG file.")
@click.option(
    "--rate",
    type=click.FloatRange(0, 2, min_open=True),
    default=0.2,
    show_default=True,
    help="The payload to choose blocks for.",
)
@click.option("--weights", type=click.Path(), default="", help="Your own ppo policy.")
@options.force
def policy_map(cover: str, out: Path, rate: float, weights: str, force: bool) -> None:
    """Draw what the ppo agent sees in a photo, and the blocks that it chooses.

    \b
    Example:
      stegra policy-map photo.png -o blocks.png
    """
    options.check_figure(out, force, [cover])
    from stegra.research.policy_map import draw

    with console.progress():
        output.write(out, draw(options.image(cover), rate, weights), force)
    console.say(f"Wrote {out}")
