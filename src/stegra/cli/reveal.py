"""stegra reveal"""

import os
from pathlib import Path

import click

import stegra
from stegra.cli import console, credentials, handover, options, search
from stegra.cli.delivery import listing
from stegra.cli.streams import STANDARD_STREAM
from stegra.support import output


@click.command()
@click.argument("stego", type=options.PATH)
@click.option("-o", "--output", "out", type=options.PATH, help="A file, a folder for several files, or - for stdout.")
@click.option("--list", "only_list", is_flag=True, help="Show what is inside, and write nothing.")
@options.stegot_weights
@options.cluster
@options.identity
@options.passphrase_file
@options.force
@options.reporting
def reveal(
    stego: str,
    out: str | None,
    only_list: bool,
    weights: str | None,
    cluster: str | None,
    identities: tuple[str, ...],
    passphrase_file: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Get back what is hidden in an image, or in a folder of them.

    Without -o, text is printed and files get their own names in the current folder.

    A folder is searched, and the parts of an album are joined. Unless all that is found is one album, each secret goes
    into a folder of its image's name, under -o.

    \b
    Examples:
      stegra reveal holiday.jpg
      stegra reveal holiday.jpg -o report.pdf
      stegra reveal holiday.jpg -i identity.txt
      stegra reveal downloads --list
    """
    if out == STANDARD_STREAM and as_json:
        raise click.UsageError("--json and -o - both need standard output.")
    if out and only_list:
        raise click.UsageError("--list writes nothing, so it takes no -o.")
    is_folder = options.is_folder(stego, cluster)
    inputs = options.inputs(stego, *identities, passphrase_file, weights)
    if out and out != STANDARD_STREAM and os.path.isfile(out):
        output.check_free(out, force, inputs)
    credential = credentials.for_revealing(identities, passphrase_file)
    if is_folder:
        from stegra.api import searching

        target = Path(out) if out and out != STANDARD_STREAM else None
        with console.progress(ticking=False):
            findings = searching.search(Path(stego), credential, target, cluster, weights)
        search.conclude(findings, out, only_list, force, as_json)
        return
    source = options.image(stego)
    with console.progress():
        secret = stegra.reveal(source, credential, weights=weights)
    if only_list:
        facts: dict[str, object] = {"kind": secret.kind.name.lower(), "contents": secret.listing()}
        for line in [] if as_json else [stego, *listing(secret.listing())]:
            console.say(line)
    else:
        facts = handover.hand_over(secret, out, force, as_json)
    if secret.damaged:
        handover.warn_of_damage("the image")
        facts["damaged"] = True
    if as_json:
        console.report(facts)
