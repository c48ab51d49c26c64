"""How much the chosen covers hold, in the very figures by which hiding accepts or refuses a secret.

Weighing a cover is slow, and the server keeps nothing. So the page keeps each cover's `Weight`, and sends those back
whenever a choice changes.
"""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from stegra import limits
from stegra.api.spreading import Choices
from stegra.container import envelope
from stegra.container.capacity import Capacity
from stegra.errors import OutputError
from stegra.forensics.vetting import DetectableError
from stegra.schemes.album.allocation import Allocator, PhotoCapacity, holds_a_part
from stegra.schemes.robust import blankness
from stegra.schemes.robust.lattice import writing as lattice
from stegra.web.wording import sentence


class Weight(BaseModel):
    digest: str
    size: tuple[int, int]
    is_blank: bool
    weakness: str
    """Why it is not safe in its own format, if it is not."""
    safe: Capacity | None
    """Within the default limit, and as a JPEG if it has a weakness. None if even that cannot be."""
    as_it_is: Capacity

    @classmethod
    def of(cls, data: bytes) -> "Weight":
        safe = None
        weakness = ""
        try:
            weighed = Choices().weigh(data)
            safe = weighed.capacity
            as_it_is = weighed.as_it_is()
        except DetectableError as refusal:
            weakness = str(refusal)
            as_it_is = Choices(allow_detectable=True).weigh(data)
            with suppress(OutputError):
                safe = Choices(format="jpeg").weigh(data).capacity
        return cls(
            digest=hashlib.sha256(data).hexdigest(),
            size=as_it_is.cover.file.size,
            is_blank=blankness.is_too_blank(as_it_is.cover),
            weakness=weakness,
            safe=safe,
            as_it_is=as_it_is.capacity,
        )


@dataclass(frozen=True)
class Holding:
    bytes: int
    """Of the packed secret and its `overhead`."""
    remarks: list[str]
    """One for each cover."""
    overhead: int = 0


class Question(BaseModel):
    weights: list[Weight] = Field(min_length=1, max_length=limits.ALBUM_PHOTOS)
    is_album: bool = False
    is_picture: bool = False
    robust: bool = False
    spare: int = Field(0, ge=0, le=limits.SPARES)
    recipients: int = Field(0, ge=0, le=limits.RECIPIENTS)

    def answer(self) -> dict[str, Any]:
        """Both by default, and if the user hides anyway."""
        return {"safe": vars(self._holding(anyway=False)), "anyway": vars(self._holding(anyway=True))}

    def _holding(self, anyway: bool) -> Holding:
        if self.is_album:
            return self._of_album(anyway)
        return self._of_robust(self.weights[0]) if self.robust else self._of_one(self.weights[0], anyway)

    def _of_one(self, weight: Weight, anyway: bool) -> Holding:
        capacity = weight.as_it_is if anyway else weight.safe
        if not weight.weakness:
            remark = ""
        elif anyway or self.is_picture:
            remark = f"{weight.weakness}, so expect anyone to detect the secret"
            capacity = None if self.is_picture else capacity  # a picture is then hidden densely, whatever its size
        elif capacity:
            remark = f"{weight.weakness}, so the result will be a JPEG, which is safe from that"
        else:
            remark = f"{weight.weakness}, so anyone could detect a secret in it"
        holds = max(capacity.payload, 0) if capacity else 0
        return Holding(holds, [sentence(remark)], envelope.recipient_bytes(self.recipients))

    def _of_robust(self, weight: Weight) -> Holding:
        if self.recipients > 1:
            return Holding(0, ["A robust message takes only one recipient."])
        if weight.is_blank:
            return Holding(0, [sentence(blankness.REFUSAL)])
        holds = lattice.largest_payload(weight.size, self.recipients)
        return Holding(holds, ["" if holds else "It is too small or too narrow for a robust message."])

    def _of_album(self, anyway: bool) -> Holding:
        usable, remarks = [], []
        seen: set[str] = set()
        for weight in self.weights:
            capacity = weight.as_it_is if anyway else weight.safe
            if capacity is None or (weight.weakness and not anyway):
                remarks.append(f"It will be left out: {weight.weakness}.")
            elif not holds_a_part(capacity, self.recipients):
                remarks.append("It will be left out: it is too small or too flat to hold a part.")
            elif weight.digest in seen and not anyway:
                remarks.append("It will be left out: it is a copy of another of these photos.")
            else:
                usable.append(PhotoCapacity.of(capacity))
                giveaway = "it is a copy of another of these photos" if weight.digest in seen else weight.weakness
                remarks.append(f"Expect anyone to detect its part: {giveaway}." if giveaway else "")
            seen.add(weight.digest)
        holds = Allocator(usable, self.spare, self.recipients, is_pooled=not anyway).capacity() if usable else 0
        return Holding(holds, remarks)
