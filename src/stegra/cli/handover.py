"""Where a revealed secret goes."""

import os
import sys
from typing import TYPE_CHECKING, Any

from stegra.cli import console, streams
from stegra.cli.streams import STANDARD_STREAM
from stegra.errors import InputError, OutputError
from stegra.support import output
from stegra.support.filenames import printable

if TYPE_CHECKING:
    from stegra.container.payload import Secret


def is_printed(secret: "Secret", out: str | None) -> bool:
    return out == STANDARD_STREAM or (out is None and not secret.files)


def warn_of_damage(image: str) -> None:
    """Even with --quiet: the result is not what was hidden."""
    console.say(f"warning: the picture is damaged, since {image} was edited after hiding.", err=True)


def hand_over(secret: "Secret", out: str | None, force: bool, as_json: bool) -> dict[str, Any]:
    """Print it or write it. With `as_json` nothing is said, and the caller reports the facts that this gives."""
    facts = {"kind": secret.kind.name.lower()}
    if is_printed(secret, out):
        if as_json:
            return facts | {"text": _as_text(secret)}
        _print(secret)
        return facts
    written = secret.save(out or ".", force)
    if not as_json:
        for path in written:
            console.inform(f"Wrote {path}")
        is_named = secret.is_single and not output.names_folder(out or ".")
        if is_named and os.path.getsize(written[0]) != len(secret.data):
            own_name = next(iter(secret.files))
            console.inform(f"It was converted from {own_name}, as its name asks. That name keeps it exact.")
    return facts | {"files": written}


def _as_text(secret: "Secret") -> str:
    try:
        return secret.text
    except InputError:
        raise OutputError("the secret is not text", "name a file for it with -o") from None


def _print(secret: "Secret") -> None:
    if len(secret.files) > 1:
        raise OutputError(f"the secret is {len(secret.files)} files", "name a folder for them with -o")
    if sys.stdout.isatty():
        with streams.writing_to(sys.stdout):
            print(printable(_as_text(secret)).removesuffix("\n"))
    else:
        streams.write(secret.data)
