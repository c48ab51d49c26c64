"""Arguments that several verbs share."""

import getpass
import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import click

from stegra import limits
from stegra.crypto import keys
from stegra.errors import InputError
from stegra.methods.names import METHODS
from stegra.support import extras, output

STANDARD_STREAM = "-"
PATH = click.Path(allow_dash=True, readable=False)


def _remember_json(context: click.Context, option: click.Parameter, value: bool) -> bool:
    context.meta["json"] = value
    return value


as_json = click.option("--json", "as_json", is_flag=True, callback=_remember_json, help="Report as JSON.")
force = click.option("--force", is_flag=True, help="Replace the output if it exists.")
method = click.option("--method", type=click.Choice(METHODS), help="By default, the least detectable for the cover.")
max_rate = click.option(
    "--max-rate",
    type=click.FloatRange(0, min_open=True),
    metavar="R",
    help="Bits for each non-zero AC coefficient or textured sample. More is easier to detect.  [default: 0.4]",
)
strip_metadata = click.option("--strip-metadata", is_flag=True, help="Remove location and camera data.")
passphrase_file = click.option(
    "--passphrase-file",
    type=click.Path(readable=False, path_type=Path),
    help="Read the passphrase from this file, and not from STEGRA_PASSPHRASE or a prompt.",
)


stegot_weights = click.option("--weights", type=click.Path(), help="Your own StegOT model.")
cluster = click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to work on, in place of local processes.")


def from_fields(settings: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """An option for each field of a dataclass that was made with `setting`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for field in reversed([field for field in fields(settings) if field.metadata]):
            name, choices, least = (
                "--" + field.name.replace("_", "-"),
                field.metadata["choices"],
                field.metadata["least"],
            )
            if isinstance(field.default, bool):
                option = partial(click.option, f"{name}/--no-{name[2:]}" if field.default else name, is_flag=True)
            elif isinstance(field.default, str):
                option = partial(click.option, name, type=click.Choice(choices) if choices else str)
            else:
                option = partial(
                    click.option,
                    name,
                    type=(click.IntRange if isinstance(field.default, int) else click.FloatRange)(least),
                )
            command = option(default=field.default, show_default=bool(field.default), help=field.metadata["help"])(
                command
            )
        return command

    return decorate


def passphrase(file: Path | None, confirm: bool) -> str:
    if file:
        text = _read_passphrase(file)
    elif "STEGRA_PASSPHRASE" in os.environ:
        text = os.environ["STEGRA_PASSPHRASE"]
    else:
        text = _ask("Passphrase: ")
        if text and confirm and _ask("Again: ") != text:
            raise InputError("the two passphrases differ")
    keys.check(text)
    return text


def _read_passphrase(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig").rstrip("\n")
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text", "save the passphrase file as UTF-8") from None


def _ask(prompt: str) -> str:
    with warnings.catch_warnings(action="error", category=getpass.GetPassWarning):
        try:
            return getpass.getpass(prompt)
        except (getpass.GetPassWarning, EOFError):
            raise InputError(
                "no passphrase was given, and there is no terminal to ask on",
                "use --passphrase-file or set STEGRA_PASSPHRASE",
            ) from None


def image(argument: str) -> str | bytes:
    return read_stdin(limits.IMAGE_FILE_BYTES) if argument == STANDARD_STREAM else argument


def is_folder(argument: str, cluster: str | None, out: str | None) -> bool:
    if argument == STANDARD_STREAM or not os.path.isdir(argument):
        if cluster:
            raise click.UsageError("--cluster is for a folder of images.")
        return False
    if out in (None, STANDARD_STREAM):
        raise click.UsageError("a folder of images needs a folder for the results: name it with -o.")
    return True


def read_stdin(limit: int) -> bytes:
    data = bytearray()
    while chunk := sys.stdin.buffer.read(1 << 20):
        data += chunk
        limits.check(len(data), limit, "standard input has {} bytes")
    return bytes(data)


def check_figure(path: Path, force: bool, inputs: list[str]) -> None:
    extras.require("analysis", "a figure")
    if path.suffix.lower() != ".png":
        raise click.UsageError("a figure is a PNG file: name it .png.")
    output.check_free(path, force, inputs)
