"""stegra policy-map"""

import click

from stegra.cli import console, delivery, options


@click.command("policy-map")
@click.argument("cover", type=options.PATH)
@click.option(
    "-o", "--output", "out", required=True, type=options.PATH, help="The figure: a PNG file, or - for stdout."
)
@click.option(
    "--rate",
    type=click.FloatRange(0, 2, min_open=True),
    default=0.2,
    show_default=True,
    help="The payload to choose blocks for.",
)
@click.option("--weights", type=click.Path(), help="Your own ppo policy.")
@options.force
@options.reporting
def policy_map(cover: str, out: str, rate: float, weights: str | None, force: bool, as_json: bool) -> None:
    """Draw what the ppo agent sees in a photo, and the blocks that it chooses.

    \b
    Example:
      stegra policy-map photo.png -o blocks.png
    """
    delivery.check_figure(out, force, options.inputs(cover, weights))
    from stegra.research.policy_map import draw

    with console.progress():
        figure = draw(options.image(cover), rate, weights)
    piped = delivery.write(out, figure, force)
    if as_json:
        console.report({"output": out, "rate": rate}, err=piped)
    elif not piped:
        console.inform(f"Wrote {out}")
