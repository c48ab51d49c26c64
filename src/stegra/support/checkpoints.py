"""Weights on disk: safetensors with a JSON description, and never pickle."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from stegra.errors import InputError
from stegra.support import output

SHIPPED = Path(__file__).parent.parent / "weights"
_FORMAT = 1


@dataclass(frozen=True)
class Checkpoint:
    kind: str
    arrays: dict[str, np.ndarray]
    facts: dict[str, Any]

    def save(self, path: Path) -> None:
        described = {"stegra": json.dumps({"format": _FORMAT, "kind": self.kind, "facts": self.facts})}
        arrays = {name: np.asarray(array, order="C") for name, array in self.arrays.items()}
        output.write(path, safetensors.numpy.save(arrays, described), force=True)

    @classmethod
    def load(cls, path: str | os.PathLike[str], kind: str) -> "Checkpoint":
        try:
            with safetensors.safe_open(path, "np") as file:
                described = json.loads((file.metadata() or {})["stegra"])
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        except OSError:
            raise InputError(f"cannot read {path}") from None
        except (safetensors.SafetensorError, KeyError, ValueError):
            raise InputError(f"{path} is not a stegra weights file", "make one with stegra train") from None
        if described["format"] > _FORMAT:
            raise InputError(f"{path} was made by a newer stegra", "upgrade stegra")
        if described["kind"] != kind:
            raise InputError(f"{path} holds {described['kind']} weights, not {kind} weights")
        return cls(kind, arrays, described["facts"])

    def part(self, prefix: str) -> dict[str, np.ndarray]:
        return {name.removeprefix(prefix): array for name, array in self.arrays.items() if name.startswith(prefix)}

    def identity(self) -> bytes:
        """Eight bytes that name these numbers, whatever the file is called."""
        digest = hashlib.sha256()
        for name, array in sorted(self.arrays.items()):
            digest.update(name.encode() + array.tobytes())
        return digest.digest()[:8]
