"""Where the passphrase comes from: a file, the environment or a prompt."""

import getpass
import io
import os
import sys
import warnings
from pathlib import Path

from stegra.cli import console, streams
from stegra.cli.streams import STANDARD_STREAM
from stegra.crypto import keys, passphrases
from stegra.errors import InputError

_VARIABLE = "STEGRA_PASSPHRASE"
_LONGEST = 1 << 24  # bytes on standard input


def for_revealing(file: str | None, prompt: str = "Passphrase: ") -> str:
    text = _given(file)
    if text is None:
        text = _ask(prompt)
    keys.check(text)
    return text


def for_hiding(file: str | None) -> str:
    text = _given(file)
    if text is None:
        text = _ask("Press Enter alone to have a strong one made up.\nPassphrase: ")
        if not text:
            return _made_up()
        if _ask("Again: ") != text:
            raise InputError("the two passphrases differ")
    keys.check(text)
    if "\0" in text:  # nobody could type it again
        raise InputError(f"{file} has NUL bytes in it, so it is probably UTF-16", "save the passphrase file as UTF-8")
    if passphrases.is_weak(text):
        console.inform("warning: the passphrase is weak, and can be guessed. Use several random words.", err=True)
    if text != text.rstrip():
        console.inform("warning: the passphrase ends in a trailing space, which counts.", err=True)
    return text


def _given(file: str | None) -> str | None:
    if file is None:
        return os.environ.get(_VARIABLE)
    try:
        data = streams.read(_LONGEST) if file == STANDARD_STREAM else Path(file).read_bytes()
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read().rstrip("\n")
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text", "save the passphrase file as UTF-8") from None


def _made_up() -> str:
    """It is shown on the terminal, where the prompt was, so that it is neither logged nor lost with a redirection."""
    text = passphrases.generated()
    line = f"Your passphrase is {text}\nWrite it down: nothing can be revealed without it."
    try:
        with open("CONOUT$" if os.name == "nt" else "/dev/tty", "w") as terminal:
            print(line, file=terminal)
    except OSError:
        if not sys.stderr.isatty():
            raise InputError("there is no terminal to show a new passphrase on", "type one of your own") from None
        print(line, file=sys.stderr, flush=True)
    return text


def _ask(prompt: str) -> str:
    with warnings.catch_warnings(action="error", category=getpass.GetPassWarning):
        try:
            return getpass.getpass(prompt)
        except (getpass.GetPassWarning, EOFError):
            raise InputError(
                "no passphrase was given, and there is no terminal to ask on",
                f"use --passphrase-file or set {_VARIABLE}",
            ) from None
