"""stegra hide-image"""

from typing import Any

import click

import stegra
from stegra.cli import console, credentials, options
from stegra.cli.delivery import check_output, deliver
from stegra.schemes.registry import PICTURE_METHODS


@click.command("hide-image")
@click.argument("cover", type=options.PATH)
@click.argument("secret", type=options.PATH)
@click.option("-o", "--output", "out", required=True, type=options.PATH, help="The stego image, or - for stdout.")
@click.option(
    "--method",
    type=click.Choice(PICTURE_METHODS),
    default="coded",
    show_default=True,
    help="Compress and encrypt, or use the StegOT networks.",
)
@click.option(
    "--balance",
    type=click.FloatRange(-12, 12),
    default=0,
    metavar="DB",
    help="coded: above 0 favours the secret, and below 0 the stego image.",
)
@click.option("--lossless", is_flag=True, help="coded: keep the secret's exact pixels.")
@options.stegot_weights
@options.of_the_cover
@options.recipient
@options.passphrase_file
@options.force
@options.reporting
def hide_image(
    cover: str,
    secret: str,
    out: str,
    recipients: tuple[str, ...],
    passphrase_file: str | None,
    force: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Hide a picture in a photo, even one of the same size.

    \b
    Example:
      stegra hide-image photo.png secret.png -o holiday.png
      stegra reveal holiday.png -o recovered.png
    """
    format = check_output(out, force, options.inputs(cover, secret, *recipients, passphrase_file, choices["weights"]))
    credential = credentials.for_hiding(recipients, passphrase_file)
    images = options.image(cover), options.image(secret)
    with console.progress():
        stego = stegra.hide_image(*images, credential, format=format, **choices)
    deliver(stego, out, force, as_json)
