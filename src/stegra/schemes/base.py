"""What every scheme offers to `reveal`."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Union

from stegra import carriers
from stegra.container import envelope
from stegra.container.payload import Secret
from stegra.crypto import keys
from stegra.crypto.keys import Passphrase
from stegra.errors import NoMessageError
from stegra.imaging import files
from stegra.imaging.files import ImageFile

if TYPE_CHECKING:
    from stegra.imaging.picture import Picture


@dataclass(frozen=True)
class Message:
    payload: bytes
    key: bytes
    """The image's own."""
    file: ImageFile | None = None
    """What it was found in, if that can be read as whole numbers."""


@dataclass(frozen=True)
class Search:
    """One image under one passphrase."""

    data: bytes
    passphrase: Passphrase
    in_envelope: Message | None
    """Several schemes use the envelope, so it is opened once for all of them."""
    is_quick: bool = False
    """Whether a scheme may give up on a test that needs no key. Only a message that is all but lost fails it."""

    @classmethod
    def of(cls, data: bytes, passphrase: Passphrase, is_quick: bool = False) -> "Search":
        kind = files.kind_of(data)
        if kind.is_rewritable:
            file = files.read(data, kind.format)
            key_for = cache(partial(keys.image_key, passphrase))  # in a grey image, two carriers are the same
            for domain in carriers.domains(file):
                with suppress(NoMessageError):
                    payload, key = envelope.extract(carriers.of(file, domain), key_for)
                    return cls(data, passphrase, Message(payload, key, file))
        return cls(data, passphrase, None, is_quick)


class Scheme(ABC):
    @abstractmethod
    def find(self, search: Search) -> Message | None:
        """A message that this scheme has hidden."""

    def reveal(self, message: Message, weights: Path | None) -> Union[Secret, "Picture"]:
        """`weights` is a model that the user has named, for the schemes that need one."""
        return Secret.unpack(message.payload)
