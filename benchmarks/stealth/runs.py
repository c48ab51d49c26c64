"""Read what measure.py found."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import ndtri

_RESAMPLES = 1000


@dataclass(frozen=True)
class Run:
    """One method at one rate."""

    rate: float
    images: list[str]
    bytes: np.ndarray
    scores: dict[str, np.ndarray]
    """Each detector's [images, (cover, stego)]."""
    psnr: float
    ssim: float

    def deflections(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """Each detector's, for each row of weights on the images: the shift of a unit Gaussian that has its AUC.

        On a few dozen photos this is far steadier than the share of right answers.
        """
        found = {}
        for name, scores in self.scores.items():
            wins = (np.sign(scores[:, 1, None] - scores[:, 0]) + 1) / 2
            others = 1 - np.eye(len(wins))  # an analyst never has a stego image's own cover
            auc = np.sum(weights @ (wins * others) * weights, axis=1) / np.sum(weights @ others * weights, axis=1)
            found[name] = np.sqrt(2) * ndtri(auc.clip(0.505, 0.999))
        return found

    def best(self) -> tuple[str, float]:
        """The best detector, and its deflection."""
        found = {name: float(one[0]) for name, one in self.deflections(np.ones((1, len(self.images)))).items()}
        return max(found.items(), key=lambda item: item[1])


def runs_of(path: Path, images: set[str] | None = None) -> list[Run]:
    by_rate = defaultdict(list)
    for row in json.loads(path.read_bytes()):
        if images is None or row["image"] in images:
            by_rate[row["rate"]].append(row)
    return [_run(rate, rows) for rate, rows in sorted(by_rate.items())]


def comparable(*paths: Path) -> list[list[Run]]:
    """On the images that every method managed at every rate."""
    shared = set.intersection(*(set(run.images) for path in paths for run in runs_of(path)))
    return [runs_of(path, shared) for path in paths]


def resampled(count: int) -> np.ndarray:
    """Weights on so many images. The first row has each once, and the others are bootstrap samples."""
    return np.vstack([np.ones(count), np.random.default_rng(0).multinomial(count, [1 / count] * count, _RESAMPLES)])


def _run(rate: float, rows: list[dict]) -> Run:
    if not all(row["exact"] for row in rows):
        raise ValueError("a message did not come back")
    detectors = [name.removeprefix("cover_score_") for name in rows[0] if name.startswith("cover_score_")]
    scores = {
        name: np.array([(row[f"cover_score_{name}"], row[f"stego_score_{name}"]) for row in rows]) for name in detectors
    }
    psnr, ssim = (float(np.mean([row[name] for row in rows])) for name in ("psnr", "ssim"))
    return Run(rate, [row["image"] for row in rows], np.array([row["bytes"] for row in rows]), scores, psnr, ssim)
