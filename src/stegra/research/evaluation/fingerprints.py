"""What a kept result depends on. When any of it changes, the result is out of date."""

import hashlib
import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from stegra.errors import InputError, StegoError
from stegra.support.checkpoints import SHIPPED

_PACKAGE = SHIPPED.parent


def of_stegra() -> str:
    """Its code, its weights and its calibration, since a researcher may change any without a new version."""
    patterns = ("*.py", "*.safetensors", "*.json")
    return _digest(path.read_bytes() for pattern in patterns for path in sorted(_PACKAGE.rglob(pattern)))


def of_file(path: Path | None) -> str:
    try:
        return _digest([path.read_bytes()]) if path else ""
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def of_function(function: object, probes: Iterable[Callable[[], Iterable[ArrayLike]]]) -> str:
    """The file that defines it, and what it gives on a few of the images.

    The second notices a change in whatever it uses: another module, a notebook's variable or a file of weights.
    """
    while isinstance(function, partial):
        function = function.func
    parts = []
    with suppress(TypeError, OSError):
        source = Path(inspect.getfile(function if inspect.isroutine(function) else type(function)))
        if source.is_relative_to(_PACKAGE):
            return ""
        parts.append(source.read_bytes())
    for probe in probes:
        with suppress(StegoError):
            parts += [np.asarray(array).tobytes() for array in probe()]
    return _digest(parts)


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
