"""The standard streams, which may be closed, full, unbuffered or in a legacy code page."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from stegra import limits
from stegra.errors import InputError, OutputError

STANDARD_STREAM = "-"


def prepare() -> None:
    """Give each stream a buffer, because an unbuffered one drops the rest of a short write without an error.

    A closed one is replaced by one that fails when it is used.
    """
    if sys.stdin is None:
        sys.stdin = open(os.open(os.devnull, os.O_WRONLY))  # noqa: SIM115
    sys.stdout = _reopened(sys.stdout)
    sys.stderr = _reopened(sys.stderr)


def _reopened(stream: TextIO | None) -> TextIO:
    descriptor = stream.fileno() if stream else os.open(os.devnull, os.O_RDONLY)
    return open(descriptor, "w", 1, stream.encoding if stream else "utf-8", "backslashreplace", closefd=False)


@contextmanager
def writing_to(stream: TextIO) -> Iterator[None]:
    try:
        yield
        stream.flush()
    except OSError as error:
        abandon(stream)
        raise OutputError(f"cannot write to standard output: {error.strerror}") from None


def abandon(stream: TextIO) -> None:
    """Drop what is left in its buffer, or Python would try again on its way out and print a traceback."""
    with suppress(OSError, ValueError):
        descriptor = stream.fileno()
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def write(data: bytes) -> None:
    with writing_to(sys.stdout):
        sys.stdout.buffer.write(data)


def read(limit: int) -> bytes:
    data = bytearray()
    try:
        while chunk := sys.stdin.buffer.read(1 << 20):
            data += chunk
            limits.check(len(data), limit, "standard input has {} bytes")
    except OSError as error:
        raise InputError(f"cannot read standard input: {error.strerror}") from None
    return bytes(data)
