"""The stated limits. Each is checked before the memory that it guards is spent."""

from stegra.errors import InputError, LimitError

PIXELS = 210_000_000  # a "200 MP" phone camera gives 16320 × 12240
SIDE = 65_535
IMAGE_FILE_BYTES = 2_000_000_000
JPEG_SCANS = 100
JPEG_SEGMENTS = 10_000
PNG_CHUNKS = 1_000_000
SECRET_FILES = 10_000
SECRET_BYTES = 256_000_000
RECIPIENTS = 20
KEY_FILE_BYTES = 1_000_000
ALBUM_PHOTOS = 5_000
SPARES = 255


def check_dimensions(width: int, height: int) -> None:
    if width * height > PIXELS or max(width, height) > SIDE:
        raise LimitError(
            f"the image is {width:,} × {height:,} pixels; the limit is {PIXELS // 10**6} MP and {SIDE:,} a side",
            "use a smaller image",
        )


def check_recipients(count: int) -> None:
    if count < 0:
        raise InputError(f"the number of recipients cannot be {count}")
    check(count, RECIPIENTS, "there are {} recipients", "let some of them share an identity")


def check(count: int, limit: int, what: str, hint: str = "") -> None:
    """`what` has a {} for the limit."""
    if count > limit:
        raise LimitError(f"{what.format(f'more than {limit:,}')}, which is the limit", hint)
