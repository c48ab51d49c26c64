"""Run trials on every core or on a cluster, and keep each result so that an interrupted evaluation goes on."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import Any

from stegra.errors import StegoError
from stegra.imaging.source import file_bytes
from stegra.support import output, processes
from stegra.support.checkpoints import SHIPPED, Checkpoint

_KIND = "trial"


@dataclass(frozen=True)
class Trial:
    """One measurement: `function(contents of the files, random, *arguments)` gives its facts and arrays."""

    function: Callable[..., tuple[dict[str, Any], dict[str, Any]]]
    arguments: tuple[Any, ...]
    seed: str
    weights: bytes = b""
    """A digest of the weights that it uses: with others, its kept result is out of date."""


@dataclass(frozen=True)
class Job:
    """The trials that share some images."""

    paths: tuple[Path, ...]
    trials: list[Trial]


def run(jobs: list[Job], cache_folder: Path, cluster: str | None) -> list[list[Path]]:
    """Where each trial's result lies. A failed trial's facts are {"error": why}."""
    output.make_folder(cache_folder)
    places, missing, release = [], [], version("stegra").encode()
    for job in jobs:
        content = b"".join(_digest(_contents(path)) for path in job.paths) + release
        recipes = [repr((t.function.__name__, t.arguments, t.seed, t.weights)).encode() for t in job.trials]
        names = [hashlib.sha256(content + recipe).hexdigest()[:32] for recipe in recipes]
        places.append([cache_folder / name for name in names])
        if wanted := {
            name: trial for name, trial in zip(names, job.trials, strict=True) if not (cache_folder / name).exists()
        }:
            missing.append((job.paths, wanted))
    work = (([_contents(path) for path in paths], wanted) for paths, wanted in missing)
    for results in processes.run_all(_attempt_all, work, len(missing), cluster):
        for name, result in results.items():
            result.save(cache_folder / name)
    return places


load = partial(Checkpoint.load, kind=_KIND)


def weights_digest(method: str) -> bytes:
    name, _, variant = method.partition(":")
    files = [Path(variant)] if Path(variant).is_file() else sorted(SHIPPED.glob(f"{name}*.safetensors"))
    return b"".join(hashlib.sha256(file.read_bytes()).digest() for file in files)


def _contents(path: Path) -> bytes | StegoError:
    try:
        return file_bytes(path)
    except StegoError as error:
        return error


def _digest(content: bytes | StegoError) -> bytes:
    return hashlib.sha256(content if isinstance(content, bytes) else str(content).encode(errors="replace")).digest()


def _attempt_all(work: tuple[list[bytes | StegoError], dict[str, Trial]]) -> dict[str, Checkpoint]:
    return dict(_attempts(*work))


def _attempts(contents: list[bytes | StegoError], trials: dict[str, Trial]) -> Iterator[tuple[str, Checkpoint]]:
    for name, trial in trials.items():
        try:
            for content in contents:
                if isinstance(content, StegoError):
                    raise content
            facts, arrays = trial.function(contents, Random(trial.seed.encode(errors="replace")), *trial.arguments)
        except StegoError as error:
            facts, arrays = {"error": str(error)}, {}
        yield name, Checkpoint(_KIND, arrays, facts)
