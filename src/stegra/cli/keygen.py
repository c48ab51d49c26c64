"""stegra keygen"""

import click

import stegra
from stegra.cli import console, options, streams
from stegra.cli.streams import STANDARD_STREAM


@click.command()
@click.option("-o", "--output", "out", required=True, type=options.PATH, help="The identity file, or - for stdout.")
@options.reporting
def keygen(out: str, as_json: bool) -> None:
    """Make an identity, and print its public key.

    Anyone who has the public key can hide a secret that only the identity reveals. The file is in age's format.

    \b
    Example:
      stegra keygen -o identity.txt
      stegra hide photo.jpg report.pdf -r age1... -o holiday.jpg
      stegra reveal holiday.jpg -i identity.txt
    """
    identity = stegra.Identity()
    piped = out == STANDARD_STREAM
    if piped:
        streams.write(identity.as_file())
    else:
        identity.save(out)
    if as_json:
        console.report({"output": out, "recipient": str(identity.recipient)}, err=piped)
        return
    console.say(identity.recipient, err=piped)
    console.inform("Give that public key to senders. Keep the identity private, and keep a copy of it.", err=True)
