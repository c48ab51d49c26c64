"""What `reveal` says and does once it has searched a folder."""

from typing import TYPE_CHECKING

import click

from stegra.cli import console, handover
from stegra.cli.delivery import listing
from stegra.errors import NoMessageError, OutputError, StegoError
from stegra.support.words import counted, first_few

if TYPE_CHECKING:
    from stegra.api.searching import Findings, Hit

_MOST_NAMED = 5


def conclude(findings: "Findings", out: str | None, only_list: bool, force: bool, as_json: bool) -> None:
    """The command fails if nothing is revealed, or if a message opens but cannot be revealed.

    Stray parts of one album do not fail a search that has revealed something else.
    """
    secret = None if only_list else findings.only_secret
    is_printed = secret is not None and handover.is_printed(secret, out)
    if not as_json:
        _describe(findings, only_list, err=is_printed)
    for hit in findings.revealed:
        if hit.damaged:
            handover.warn_of_damage(_images(hit))
    failures = _failures(findings)
    rows = findings.rows()
    if secret is not None:
        facts = handover.hand_over(secret, out, force, as_json)
        rows = [row if "error" in row else row | facts for row in rows]
    elif not only_list and any(not hit.files for hit in findings.revealed):
        raise OutputError(f"the images hold {len(findings.revealed):,} secrets", "name a folder for them with -o")
    if as_json:
        console.report(rows)
    for failure in failures:
        console.report_failure(failure, as_json=False)
    if failures:
        raise click.exceptions.Exit(1)


def _describe(findings: "Findings", only_list: bool, err: bool) -> None:
    """With --list the hits are the result, and otherwise a remark."""
    tell = console.say if only_list else console.inform
    for hit in findings.revealed:
        tell(f"Found in {_named(hit)}:", err)
        for line in listing(hit.contents):
            tell(line, err)
        if hit.files:
            tell(f"  Written into {hit.folder}", err)
    for hit in findings.hits:
        if hit.lacks_parts and findings.revealed:
            console.say(f"warning: {_images(hit)}: {hit.error}.", err=True)
    unreadable = {image: error for image, error in findings.misses.items() if not isinstance(error, NoMessageError)}
    for image, error in sorted(unreadable.items())[:_MOST_NAMED]:
        console.inform(f"warning: {image}: {error}.", err=True)
    if findings.misses:
        total = len(findings.misses) + sum(len(hit.images) for hit in findings.hits)
        of_which = f", of which {len(unreadable):,} could not be read" if unreadable else ""
        console.inform(f"Nothing in {len(findings.misses):,} of {counted(total, 'image')}{of_which}.", err)


def _failures(findings: "Findings") -> list[StegoError]:
    if not findings.hits:
        misses: list[StegoError] = [error for error in findings.misses.values() if isinstance(error, NoMessageError)]
        return misses[:1] or [StegoError("none of the images can be read")]
    return [
        StegoError(f"{_images(hit)}: {hit.error}", hit.error.hint)
        for hit in findings.hits
        if hit.error and not (hit.lacks_parts and findings.revealed)
    ]


def _named(hit: "Hit") -> str:
    return f"{_images(hit)}, as {hit.album}" if hit.album else _images(hit)


def _images(hit: "Hit") -> str:
    return first_few(hit.images, _MOST_NAMED)
