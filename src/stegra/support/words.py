"""Numbers and lists, as messages give them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def in_units(size: int) -> str:
    """A number of bytes for a message."""
    if size < 10_000:
        return counted(size, "byte")
    return f"{size / 1e3:,.1f} KB" if size < 1e6 else f"{size / 1e6:,.2f} MB"


def first_few(things: Sequence[object], most: int) -> str:
    """Such as "a, b and 7 more"."""
    others = f" and {len(things) - most:,} more" if len(things) > most else ""
    return ", ".join(map(str, things[:most])) + others


def as_sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
