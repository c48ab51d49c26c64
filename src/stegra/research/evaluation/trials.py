"""Run trials on every core or on a cluster, and keep each result so that an interrupted evaluation goes on."""

import hashlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np

from stegra.errors import StegoError
from stegra.imaging.source import file_bytes
from stegra.research.evaluation import fingerprints
from stegra.support import output, processes
from stegra.support.checkpoints import Checkpoint

_KIND = "trial"

Content = bytes | StegoError


@dataclass(frozen=True)
class Outcome:
    figures: dict[str, float] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    error: str | None = None

    def save(self, path: Path) -> None:
        Checkpoint(_KIND, self.arrays, {"figures": self.figures, "error": self.error}).save(path)

    @classmethod
    def load(cls, path: Path) -> "Outcome":
        checkpoint = Checkpoint.load(path, _KIND)
        return cls(checkpoint.facts["figures"], checkpoint.arrays, checkpoint.facts["error"])


@dataclass(frozen=True)
class Trial:
    measure: Callable[[list[bytes], Random], Outcome]
    """Of the contents of `paths`."""
    paths: tuple[Path, ...]
    recipe: str
    """All that its outcome depends on, besides its files, its seed and stegra itself."""
    seed: str = ""


def run(jobs: list[list[Trial]], cache: Path, cluster: str | None) -> list[list[Path]]:
    """Where each trial's outcome lies. The trials of a job share an image, so one worker does them all."""
    output.make_folder(cache)
    release = fingerprints.of_stegra()
    places, missing = [], []
    for trials in jobs:
        digests = {path: _digest(content) for path, content in _contents(trials).items()}
        recipes = [(release, trial.recipe, trial.seed, [digests[path] for path in trial.paths]) for trial in trials]
        names = [_digest(ascii(recipe).encode())[:32] for recipe in recipes]
        places.append([cache / name for name in names])
        if wanted := {name: trial for name, trial in zip(names, trials, strict=True) if not (cache / name).exists()}:
            missing.append(wanted)
    work = ((wanted, _contents(list(wanted.values()))) for wanted in missing)
    with closing(processes.run_all(_attempt_all, work, len(missing), cluster)) as results:
        for outcomes in results:
            for name, outcome in outcomes.items():
                outcome.save(cache / name)
    return places


def _contents(trials: list[Trial]) -> dict[Path, Content]:
    contents: dict[Path, Content] = {}
    for path in {path for trial in trials for path in trial.paths}:
        try:
            contents[path] = file_bytes(path)
        except StegoError as error:
            contents[path] = error
    return contents


def _digest(content: Content) -> str:
    return hashlib.sha256(content if isinstance(content, bytes) else ascii(content).encode()).hexdigest()


def _attempt_all(work: tuple[dict[str, Trial], dict[Path, Content]]) -> dict[str, Outcome]:
    trials, contents = work
    return {name: _attempt(trial, [contents[path] for path in trial.paths]) for name, trial in trials.items()}


def _attempt(trial: Trial, contents: list[Content]) -> Outcome:
    files = []
    for content in contents:
        if isinstance(content, StegoError):
            return Outcome(error=str(content))
        files.append(content)
    try:
        return trial.measure(files, Random(trial.seed.encode(errors="replace")))
    except StegoError as error:
        return Outcome(error=str(error))
