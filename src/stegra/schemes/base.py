"""What every scheme offers to `reveal`."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Union

from stegra import carriers
from stegra.carriers.base import Domain
from stegra.container import envelope, locks
from stegra.container.payload import Secret
from stegra.crypto import credentials
from stegra.crypto.credentials import Credential
from stegra.errors import NoMessageError
from stegra.imaging import files
from stegra.imaging.files import ImageFile
from stegra.support.threads import parallel_map

if TYPE_CHECKING:
    from stegra.imaging.picture import Picture


@dataclass(frozen=True)
class Message:
    payload: bytes
    key: bytes
    """The image's own."""
    file: ImageFile | None = None
    """What it was found in, if that can be read as whole numbers."""
    is_damaged: bool = False


@dataclass(frozen=True)
class Search:
    """One image under one passphrase, or some identities."""

    data: bytes
    credential: Credential
    in_envelope: Message | None
    """Several schemes use the envelope, so it is opened once for all of them."""
    file: ImageFile | None
    """If it can be read as whole numbers, and the credential can reveal."""
    is_quick: bool = False
    """Whether a scheme may give up on a test that needs no key. Only a message that is all but lost fails it."""

    @classmethod
    def of(cls, data: bytes, credential: Credential, is_quick: bool = False) -> "Search":
        kind = files.kind_of(data)
        if not kind.is_rewritable or not credentials.can_reveal(credential):
            return cls(data, credential, None, None, is_quick)
        file = files.read(data, kind.format)
        key_search = locks.key_search(credential)

        def opened(domain: Domain) -> Message | None:
            with suppress(NoMessageError):
                return Message(*envelope.extract(carriers.of(file, domain), key_search), file)
            return None

        # A quick search expects nothing, and so will have to stretch a key for every domain.
        messages = (parallel_map if is_quick else map)(opened, carriers.domains(file))
        return cls(data, credential, next(filter(None, messages), None), file, is_quick)


class Scheme(ABC):
    @abstractmethod
    def find(self, search: Search) -> Message | None:
        """A message that this scheme has hidden."""

    def reveal(self, message: Message, weights: Path | None) -> Union[Secret, "Picture"]:
        """`weights` is a model that the user has named, for the schemes that need one."""
        return Secret.unpack(message.payload)
