"""The stated limits. Each is checked before the memory that it guards is spent."""

from stegra.errors import LimitError

PIXELS = 210_000_000  # a "200 MP" phone camera gives 16320 × 12240
SIDE = 65_535
IMAGE_FILE_BYTES = 2_000_000_000
JPEG_SCANS = 100
JPEG_SEGMENTS = 10_000
PNG_CHUNKS = 1_000_000
SECRET_FILES = 10_000
SECRET_BYTES = 256_000_000


def check_dimensions(width: int, height: int) -> None:
    if width * height > PIXELS or max(width, height) > SIDE:
        raise LimitError(
            f"the image is {width:,} × {height:,} pixels; the limit is {PIXELS // 10**6} MP and {SIDE:,} a side",
            "use a smaller image",
        )


def check(count: int, limit: int, what: str, hint: str = "") -> None:
    """`what` has a {} for the limit."""
    if count > limit:
        raise LimitError(f"{what.format(f'more than {limit:,}')}, which is the limit", hint)
