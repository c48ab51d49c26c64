"""The ways of making a stego image that an evaluation of messages compares."""

import math
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from stegra.api.revealing import reveal
from stegra.container.capacity import largest_payload
from stegra.container.gathering import gather
from stegra.container.locks import Locks
from stegra.crypto.keys import Key
from stegra.errors import NoMessageError, StegoError
from stegra.forensics.vetting import safe_cover
from stegra.imaging.cover import Cover, CoverOptions
from stegra.methods.base import Method
from stegra.methods.custom import CustomCosts
from stegra.methods.default import SAFEST
from stegra.research.covers import Preparation
from stegra.research.evaluation import fingerprints
from stegra.schemes import adaptive
from stegra.schemes.robust import writing
from stegra.schemes.stego import Stego

_ROBUST_BYTES = 200


@dataclass(frozen=True)
class Embedding:
    data: bytes
    figures: dict[str, float] = field(default_factory=dict)


class Arm(ABC):
    is_control = False

    @abstractmethod
    def embed(self, cover: Cover, secret: bytes, random: Random) -> Embedding:
        pass

    def own_cover(self, data: bytes, prepared: Cover, preparation: Preparation) -> Cover:
        """What it really embeds in."""
        return prepared

    def limit(self, cover: Cover) -> int:
        """The bytes at which the calibration expects 65% detection. Another tool gets those of our default."""
        return _limit(cover, SAFEST)

    def fingerprint(self, probes: Sequence[Cover]) -> str:
        return repr(self)


@dataclass(frozen=True)
class Named(Arm):
    """A payload that is too large for a pixel's channels together goes into each on its own."""

    method: Method

    def embed(self, cover: Cover, secret: bytes, random: Random) -> Embedding:
        def hide(payload: bytes, key: Key) -> Stego:
            return adaptive.hide_payload(cover, payload, Locks(key, random), method, math.inf)

        method = self.method
        if method.roomiest() is not method and len(secret) >= largest_payload(method.carrier(cover.file)):
            method = method.roomiest()
        return _timed(hide, secret, random)

    def limit(self, cover: Cover) -> int:
        return _limit(cover, self.method)

    def fingerprint(self, probes: Sequence[Cover]) -> str:
        method = self.method
        if not isinstance(method, CustomCosts):
            return f"{type(self).__name__} {method.name} {method.ablation} {fingerprints.of_file(method.weights)}"

        def costs(cover: Cover) -> list[np.ndarray]:
            found = method.costs(method.carrier(cover.file))
            return [found.up, found.down]

        return method.name + fingerprints.of_function(method.function, [partial(costs, cover) for cover in probes])


@dataclass(frozen=True)
class Default(Named):
    """What `hide` would do with the file. Whoever is handed a JPEG lacks the pixels that it was made from."""

    method: Method = SAFEST

    def own_cover(self, data: bytes, prepared: Cover, preparation: Preparation) -> Cover:
        return safe_cover(data if preparation.is_none else prepared.file.data, CoverOptions(keep_location=True))


@dataclass(frozen=True)
class Robust(Arm):
    def embed(self, cover: Cover, secret: bytes, random: Random) -> Embedding:
        return _timed(
            lambda payload, key: writing.hide_payload(cover, payload, key, random), secret[:_ROBUST_BYTES], random
        )


@dataclass(frozen=True)
class Nothing(Arm):
    is_control = True

    def embed(self, cover: Cover, secret: bytes, random: Random) -> Embedding:
        return Embedding(cover.file.data)


@dataclass(frozen=True)
class Steghide(Arm):
    """With its own defaults, but for the file name and the compression, which would only add to the payload."""

    def embed(self, cover: Cover, secret: bytes, random: Random) -> Embedding:
        with TemporaryDirectory() as folder:
            Path(folder, "cover").write_bytes(cover.file.data)
            _, hiding = self._run("embed -cf cover -ef - -sf stego -N -Z", secret, folder)
            back, revealing = self._run("extract -sf stego -xf -", b"", folder)
            figures = {
                "bytes": len(secret),
                "exact": back == secret,
                "hide_seconds": hiding,
                "reveal_seconds": revealing,
            }
            return Embedding(Path(folder, "stego").read_bytes(), figures)

    @staticmethod
    def _run(arguments: str, given: bytes, folder: str) -> tuple[bytes, float]:
        started = time.perf_counter()
        command = ["steghide", *arguments.split(), "-q", "-p", "x"]
        done = subprocess.run(command, input=given, cwd=folder, capture_output=True, check=False)
        if done.returncode:
            raise StegoError(done.stderr.decode(errors="replace").strip())
        return done.stdout, time.perf_counter() - started


OTHERS: dict[str, Arm] = {"default": Default(), "robust": Robust(), "none": Nothing(), "steghide": Steghide()}


def _limit(cover: Cover, method: Method) -> int:
    capacity = adaptive.capacity_of(cover, method.carrier(cover.file), method, None)
    return replace(capacity, limit=capacity.method_limit).payload - 1  # one byte tells the kind


def _timed(hide: Callable[[bytes, Key], Stego], secret: bytes, random: Random) -> Embedding:
    key = Key(random.randbytes(32))
    started = time.perf_counter()
    stego = hide(gather(secret).secret.pack(), key)
    hidden = time.perf_counter()
    try:
        exact = reveal(stego.data, key).data == secret
    except NoMessageError:
        exact = False
    times = {"hide_seconds": hidden - started, "reveal_seconds": time.perf_counter() - hidden}
    return Embedding(stego.data, {"bytes": len(secret), "changes": stego.changes, "exact": exact, **times})
