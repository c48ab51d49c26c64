"""What an evaluation measured, before anything is summed up or drawn."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from stegra.research.evaluation.study import Study
from stegra.research.steganalysis.base import Detector


@dataclass(frozen=True)
class Setup:
    folder: Path
    paths: list[Path]
    study: Study
    detectors: list[Detector]
    cache: Path
    cluster: str | None

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


@dataclass(frozen=True)
class Condition:
    """A row of the summary."""

    method: str
    rate: float | None = None
    set: str | None = None
    """For pictures, the name of their folder."""

    def labels(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def __str__(self) -> str:
        rate = f" at {self.rate:g}" if self.rate is not None else ""
        return self.method + rate + (f" on {self.set}" if self.set else "")


@dataclass(frozen=True)
class Measurement:
    condition: Condition
    image: str
    figures: dict[str, float]


@dataclass(frozen=True)
class Failure:
    image: str
    error: str
    condition: Condition | None = None
    """None if the image could not be used at all."""


@dataclass(frozen=True)
class Detection:
    condition: Condition
    detector: str
    images: list[str]
    scores: np.ndarray
    """[images, (cover, stego)]."""


@dataclass(frozen=True)
class Example:
    """What one method made of the first image, for the report's figures."""

    method: str
    arrays: dict[str, np.ndarray]
    curves: list[dict[str, float]] = field(default_factory=list)
    """Of its training."""


@dataclass
class Findings:
    conditions: list[Condition] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    detections: list[Detection] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    pairs: dict[tuple[str, str, str], Path] = field(default_factory=dict)
    """For a folder, an image's name and "cover" or "stego": the kept outcome that holds the file."""
