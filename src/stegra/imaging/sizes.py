"""Sizes in pixels."""

Size = tuple[int, int]
"""Width and height."""


def scaled(size: Size, factor: float) -> Size:
    return max(round(size[0] * factor), 1), max(round(size[1] * factor), 1)
