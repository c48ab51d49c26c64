"""Dataclass fields that are also options of a command."""

from dataclasses import field, fields
from typing import Any

from stegra.errors import InputError


def setting(default: Any, help: str, choices: tuple[str, ...] = (), least: float | None = None) -> Any:
    return field(default=default, metadata={"help": help, "choices": choices, "least": least})


def check(settings: Any) -> None:
    """Hold a caller from Python to what the command line would accept."""
    for one in fields(settings):
        given = getattr(settings, one.name)
        choices, least = one.metadata.get("choices"), one.metadata.get("least")
        for value in given if isinstance(given, tuple) else [given]:
            if choices and value not in choices:
                raise InputError(f"{one.name} cannot be {value!r}", f"choose one of {', '.join(choices)}")
            if least is not None and not value >= least:
                raise InputError(f"{one.name} must be at least {least:g}, not {value}")
