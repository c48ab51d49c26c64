"""What a worker does with one cover."""

import math
import subprocess
import time
from dataclasses import asdict, replace
from functools import cache, lru_cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from stegra.api import comparison
from stegra.api.revealing import reveal
from stegra.container.capacity import nominal_bytes
from stegra.container.payload import gather
from stegra.crypto.keys import Key
from stegra.errors import ImageError, NoMessageError, StegoError
from stegra.imaging.cover import Cover, read
from stegra.imaging.view import visible
from stegra.research.covers import Preparation
from stegra.research.reward import DETECTOR, reward
from stegra.research.steganalysis import features
from stegra.schemes import adaptive, robust

if TYPE_CHECKING:
    from stegra.nets.xunet import XuNet

Outcome = tuple[dict[str, Any], dict[str, np.ndarray]]

_ROBUST_BYTES = 200


@lru_cache(maxsize=1)
def _cover(data: bytes, preparation: Preparation) -> Cover:
    return preparation(data)


def describe_cover(
    contents: list[bytes], random: Random, preparation: Preparation, detectors: tuple[str, ...], keep: bool
) -> Outcome:
    file = _cover(contents[0], preparation).file
    return {"format": file.format}, _evidence(file.data, file.format, detectors, keep)


def embed(
    contents: list[bytes],
    random: Random,
    preparation: Preparation,
    detectors: tuple[str, ...],
    keep: bool,
    method: str,
    rate: float,
    lpips: bool,
    score: bool,
) -> Outcome:
    """The message's own bytes make the rate, and the envelope comes on top. Every figure is of the finished file."""
    cover = _cover(contents[0], preparation)
    if method == "default" and preparation.quality:  # whoever is handed a JPEG lacks the pixels that it was made from
        cover = replace(cover, original=None)
    secret = random.randbytes(nominal_bytes(cover.file, rate))
    hider = {"none": _nothing, "steghide": _steghide}.get(method, _ours)
    data, facts = hider(cover, secret, method, random)
    before, after = visible(cover.file.data), visible(data)
    facts |= {
        name: value for name, value in asdict(comparison.measure(before, after, lpips)).items() if value is not None
    }
    if score:
        facts["belief"] = 1 / (1 + math.exp(-max(_xunet().score(after), -700)))
        facts["score"] = reward(facts["psnr"], facts["ssim"], facts["belief"])
    return facts, _evidence(data, cover.file.format, detectors, keep)


def _evidence(data: bytes, format: str, detectors: tuple[str, ...], keep: bool) -> dict[str, np.ndarray]:
    """What each detector gets to see, and the file itself if it is wanted."""
    file, arrays = read(data, format), {}
    if min(features.planes(file)[0].values.shape) < 2 * features.SMALLEST_SIDE:
        raise ImageError("the image is too small for the detectors")
    for detector in detectors:
        family = ("dctr" if format == "jpeg" else "srm") if detector == "features" else detector
        if family in features.FAMILIES:
            arrays[detector] = features.describe(features.FAMILIES[family], file)
    return arrays | ({"file": np.frombuffer(data, np.uint8)} if keep or "xunet" in detectors else {})


def _nothing(cover: Cover, secret: bytes, method: str, random: Random) -> tuple[bytes, dict[str, Any]]:
    return cover.file.data, {}


def _ours(cover: Cover, secret: bytes, method: str, random: Random) -> tuple[bytes, dict[str, Any]]:
    key, started = Key(random.randbytes(32)), time.perf_counter()
    if method == "robust":
        secret = secret[:_ROBUST_BYTES]
        stego = robust.hide_payload(cover, gather(secret).pack(), key, random)
    else:
        stego = adaptive.hide_payload(
            cover,
            gather(secret).pack(),
            adaptive.new_locks(key, random),
            None if method == "default" else method,
            math.inf,
        )
    hidden = time.perf_counter()
    try:
        exact = reveal(stego.data, key).data == secret
    except NoMessageError:
        exact = False
    times = {"hide_seconds": hidden - started, "reveal_seconds": time.perf_counter() - hidden}
    return stego.data, {"bytes": len(secret), "changes": stego.changes, "exact": exact, **times}


def _steghide(cover: Cover, secret: bytes, method: str, random: Random) -> tuple[bytes, dict[str, Any]]:
    """With its own defaults, but for the file name and the compression, which would only add to the payload."""
    with TemporaryDirectory() as folder:
        (Path(folder) / "cover").write_bytes(cover.file.data)

        def run(arguments: str, given: bytes) -> tuple[bytes, float]:
            started = time.perf_counter()
            done = subprocess.run(
                ["steghide", *arguments.split(), "-q", "-p", "x"],
                input=given,
                cwd=folder,
                capture_output=True,
                check=False,
            )
            if done.returncode:
                raise StegoError(done.stderr.decode(errors="replace").strip())
            return done.stdout, time.perf_counter() - started

        _, hiding = run("embed -cf cover -ef - -sf stego -N -Z", secret)
        back, revealing = run("extract -sf stego -xf -", b"")
        data = (Path(folder) / "stego").read_bytes()
    return data, {"bytes": len(secret), "exact": back == secret, "hide_seconds": hiding, "reveal_seconds": revealing}


@cache
def _xunet() -> "XuNet":
    from stegra.nets.xunet import XuNet

    return XuNet.load(DETECTOR)
