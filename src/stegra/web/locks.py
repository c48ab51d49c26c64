"""The passphrase, public keys or identities, from the page's fields."""

from typing import Any

from pydantic import BaseModel

from stegra.crypto import credentials, passphrases
from stegra.crypto.credentials import Credential
from stegra.crypto.recipients import Identity, Recipient
from stegra.web import wording
from stegra.web.uploads import File


class Lock(BaseModel):
    """For hiding: public keys, one on each line, or else a passphrase."""

    passphrase: str = ""
    recipients: str = ""

    def credential(self) -> Credential:
        if self.recipients:
            with wording.advising("a public key starts with age1 or ssh-ed25519: copy it again, on a line of its own"):
                listed = self.recipients.encode(errors="replace")
                return credentials.for_hiding(Recipient.all_in(listed, "the list of keys"))
        with wording.advising("type a passphrase of your own, or lock the secret with “Public key”"):
            return credentials.for_hiding(self.passphrase)

    def review(self) -> dict[str, Any]:
        """What to say of it before hiding."""
        recipients = credentials.recipient_count(self.credential())
        warnings = []
        if not recipients and passphrases.is_weak(self.passphrase):
            warnings.append("This passphrase is weak, and can be guessed. Use several random words.")
        if self.passphrase != self.passphrase.rstrip():
            warnings.append("It ends in a space, which counts.")
        return {"recipients": recipients, "warnings": warnings}


class Opener(BaseModel):
    """For revealing: identity files, or else a passphrase. Beside those, it is the passphrase of an SSH key."""

    passphrase: str = ""
    identities: list[File] = []

    def credential(self) -> Credential:
        if not self.identities:
            with wording.advising("type the one that the secret was hidden with"):
                return credentials.for_revealing(self.passphrase)
        found: list[Identity] = []
        with wording.advising("choose the private file of your key pair, and give its passphrase if it is an SSH key"):
            for file in self.identities:
                found += Identity.all_in(file.data, file.name, self.passphrase)
        return credentials.for_revealing(found)
