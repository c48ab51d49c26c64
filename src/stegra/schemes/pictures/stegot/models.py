"""The shipped models, and a user's own."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from stegra.errors import InputError
from stegra.support import extras
from stegra.support.checkpoints import SHIPPED, Checkpoint

if TYPE_CHECKING:
    from stegra.nets.stegot.model import StegOT

DEFAULT_WEIGHTS = SHIPPED / "stegot-2.safetensors"
FIRST_WEIGHTS = SHIPPED / "stegot.safetensors"


def load(weights: Path) -> tuple["StegOT", bytes]:
    """A model and its identity."""
    extras.require("neural", "StegOT")
    try:
        changed = weights.stat().st_mtime_ns
    except OSError as error:
        raise InputError(f"cannot read {weights}: {error.strerror}") from None
    return _load(weights.resolve(), changed)


@lru_cache(maxsize=4)
def _load(path: Path, changed: int) -> tuple["StegOT", bytes]:
    from stegra.nets import stegot

    checkpoint = Checkpoint.load(path, "stegot")
    return stegot.of(checkpoint), checkpoint.identity()


def model_with(identity: bytes, weights: Path | None) -> "StegOT":
    """Among the user's model and all the shipped ones."""
    shipped = [DEFAULT_WEIGHTS, FIRST_WEIGHTS]
    for path in [weights, *shipped] if weights else shipped:
        model, found = load(path)
        if found == identity:
            return model
    raise InputError(
        f"the picture was hidden with other StegOT weights ({identity.hex()}) than any at hand",
        "ask the sender for the weights file, and name it with --weights",
    )
