"""stegra ui"""

import sys
from contextlib import suppress

import click

from stegra.cli import console, options
from stegra.support import extras


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 picks a free one.")
@click.option("--browser/--no-browser", default=True, help="Open the page, when run from a terminal.")
@options.reporting
def ui(port: int, browser: bool, as_json: bool) -> None:
    """Hide and reveal on a page that only this machine can reach.

    \b
    Example:
      stegra ui --port 8765
    """
    extras.require("web", "the page")
    from stegra.web.server import listen, serve

    listener = listen(port)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    if as_json:
        console.report({"address": address})
    else:
        console.inform(f"stegra is at {address} (Ctrl-C stops it)")
    if browser and sys.stdout.isatty():
        click.launch(address)
    with suppress(KeyboardInterrupt):  # which is how it is meant to end
        serve(listener)
