"""Every failure that a caller should expect."""


class StegoError(Exception):
    """Says what happened; `hint` says what to try."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


class ImageError(StegoError):
    """The image cannot be read, or is of a kind that cannot carry a message."""


class CapacityError(StegoError):
    """The secret does not fit in the cover."""


class NoMessageError(StegoError):
    """Nothing opens with this passphrase. By design the causes cannot be told apart."""

    def __init__(
        self,
        message: str = "no message found: the passphrase is wrong, the image holds no message, "
        "or it was re-saved or edited after hiding",
        hint: str = "check the passphrase, in which a trailing space counts, and ask for the original file, "
        "sent as a file and not as a photo",
    ) -> None:
        super().__init__(message, hint)


class IncompleteAlbumError(NoMessageError):
    """Parts of an album were `found`, but about `needed` more are missing."""

    found: int
    needed: int


class InputError(StegoError):
    """The secret, the passphrase or an option cannot be used."""


class OccupiedError(InputError):
    """The cover already holds a message, which hiding would destroy."""


class OutputError(StegoError):
    """The result cannot be written where it was asked for."""


class LimitError(StegoError):
    """The input is past one of the limits in `stegra.limits`."""


class MissingExtraError(StegoError):
    """The feature needs an optional dependency."""
