"""Arguments that several verbs share."""

import glob
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import Field, fields
from typing import Any

import click

from stegra import limits
from stegra.cli import streams
from stegra.cli.streams import STANDARD_STREAM
from stegra.methods.registry import METHODS
from stegra.support import progress
from stegra.support.output import Inputs

Command = Callable[..., Any]

PATH = click.Path(allow_dash=True, readable=False)


class _MethodName(click.Choice):
    """A built-in name, or a user's own module:function."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return importable(value) if ":" in value else super().convert(value, param, ctx)


def importable(reference: str) -> str:
    """Let "module:name" find a module in the current folder, as `python -m` would."""
    module, colon, _ = reference.partition(":")
    is_here = os.path.exists(module.partition(".")[0] + ".py") or os.path.isdir(module.partition(".")[0])
    if colon and is_here and module not in METHODS and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    return reference


def _remember(context: click.Context, option: click.Parameter, value: bool) -> bool:
    context.meta[str(option.name)] = value
    return value


def _be_quiet(context: click.Context, option: click.Parameter, quiet: bool) -> None:
    progress.ARE_WANTED.set(not _remember(context, option, quiet))


def _together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _with_wildcards(context: click.Context, argument: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    """Windows' shells leave wildcards to the program. They are expanded in lists of files, and in nothing else."""
    if sys.platform != "win32":
        return names
    return tuple(one for name in names for one in ([] if os.path.exists(name) else sorted(glob.glob(name))) or [name])


def paths(name: str, metavar: str, required: bool = False) -> Callable[[Command], Command]:
    return click.argument(name, nargs=-1, required=required, type=PATH, metavar=metavar, callback=_with_wildcards)


reporting = _together(
    click.option("--json", "as_json", is_flag=True, callback=_remember, help="Report as JSON."),
    click.option(
        "-q", "--quiet", is_flag=True, expose_value=False, callback=_be_quiet, help="Print only results and errors."
    ),
)
force = click.option("--force", is_flag=True, help="Replace the output if it exists.")
method = click.option(
    "--method",
    type=_MethodName(list(METHODS)),
    help="Or your own costs, as module:function. By default, the least detectable for the cover.",
)
max_rate = click.option(
    "--max-rate",
    type=click.FloatRange(0, min_open=True),
    metavar="R",
    help="Bits for each non-zero AC coefficient or textured pixel, in place of the cover's default limit.",
)
allow_detectable = click.option(
    "--allow-detectable",
    is_flag=True,
    help="Go past the default limit, up to a rate of 0.4, and use the cover as it is, whatever its history.",
)
of_the_cover = _together(
    allow_detectable,
    click.option("--keep-location", is_flag=True, help="Keep where the cover was taken, which is otherwise removed."),
    click.option(
        "--strip-metadata", is_flag=True, help="Remove the cover's camera data too. A secret file travels unchanged."
    ),
    click.option("--replace", is_flag=True, help="Replace a message that the cover holds under this passphrase."),
)
passphrase_file = click.option(
    "--passphrase-file",
    type=PATH,
    help="Read the passphrase from this file, or - for stdin, and not from STEGRA_PASSPHRASE or a prompt.",
)
recipient = click.option(
    "-r",
    "--recipient",
    "recipients",
    multiple=True,
    metavar="KEY|FILE",
    help="In place of a passphrase: an age1... or ssh-ed25519 public key, or a file of them. May be repeated.",
)
identity = click.option(
    "-i",
    "--identity",
    "identities",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="In place of a passphrase: an age identity file or an ssh-ed25519 private key. May be repeated.",
)
spare = click.option(
    "--spare", type=click.IntRange(0), default=0, metavar="N", help="Let any N photos of an album be lost."
)
stegot_weights = click.option("--weights", type=click.Path(), help="Your own StegOT model.")
cluster = click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to work on, in place of local processes.")


def from_fields(settings: Any) -> Callable[[Command], Command]:
    """An option for each field of a dataclass that was made with `setting`."""
    return _together(*(_option_for(field) for field in fields(settings) if field.metadata))


def _option_for(field: Field[Any]) -> Callable[[Command], Command]:
    name = "--" + field.name.replace("_", "-")
    shared = {"default": field.default, "show_default": bool(field.default), "help": field.metadata["help"]}
    if isinstance(field.default, bool):
        return click.option(f"{name}/--no-{name[2:]}" if field.default else name, is_flag=True, **shared)
    if isinstance(field.default, str):
        choices = field.metadata["choices"]
        return click.option(name, type=click.Choice(choices) if choices else str, **shared)
    numbers = click.IntRange if isinstance(field.default, int) else click.FloatRange
    return click.option(name, type=numbers(field.metadata["least"]), **shared)


def inputs(*arguments: str | None) -> Inputs:
    """All that a verb reads. Standard input can serve only one argument."""
    if arguments.count(STANDARD_STREAM) > 1:
        raise click.UsageError("standard input can be only one of the inputs.")
    descriptor = None
    with suppress(OSError):
        descriptor = sys.stdin.fileno()
    return Inputs(*(descriptor if argument == STANDARD_STREAM else argument for argument in arguments))


def image(argument: str) -> str | bytes:
    return streams.read(limits.IMAGE_FILE_BYTES) if argument == STANDARD_STREAM else argument


def is_folder(argument: str, cluster: str | None) -> bool:
    if argument != STANDARD_STREAM and os.path.isdir(argument):
        return True
    if cluster:
        raise click.UsageError("--cluster is for a folder of images.")
    return False
