"""Train a detector on cover and stego features, and say how sure its accuracy is."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, GroupKFold

FEWEST_SCENES = 10
_RIDGES = (3e-5, 3e-4, 3e-3, 3e-2)


@dataclass(frozen=True)
class Estimate:
    """A mean over images, with its 95% interval."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        mean, count = float(np.mean(values)), len(values)
        half = (
            float(stats.t.ppf(0.975, count - 1) * np.std(values, ddof=1)) / math.sqrt(count) if count > 1 else math.nan
        )
        return cls(mean, mean - half, mean + half)


def folds(scenes: np.ndarray, count: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """(training, test) indices. A scene's cover and stego are never apart, or a detector would learn the scene."""
    return list(GroupKFold(count, shuffle=True, random_state=seed).split(scenes, groups=scenes))


def correct(scores: np.ndarray) -> np.ndarray:
    """Each pair's accuracy, 0, ½ or 1, from scores [pairs, (cover, stego)] that are positive for "stego"."""
    return ((scores[:, 0] <= 0).astype(float) + (scores[:, 1] > 0)) / 2


def cross_validated_scores(pairs: np.ndarray, scenes: np.ndarray, seed: int) -> np.ndarray:
    """Features [pairs, (cover, stego), features] -> each pair's scores from a classifier that never saw its scene."""
    # Left as they are, the features suit a faint trace in common bins; standardised, a plain one in rare bins.
    centred = pairs.reshape(-1, pairs.shape[2]) - pairs.mean(axis=(0, 1))
    deviations = centred.std(axis=0)
    kernels = [_kernel(centred), _kernel(centred / (deviations + 0.05 * deviations.mean() + 1e-30))]
    labels, groups, scores = np.tile([-1.0, 1.0], len(pairs)), scenes.repeat(2), np.empty(2 * len(pairs))
    for training, test in folds(groups, 10, seed):
        searches = [
            _ridge(kernel[np.ix_(training, training)], labels[training], groups[training]) for kernel in kernels
        ]
        best = int(np.argmax([search.best_score_ for search in searches]))
        scores[test] = searches[best].predict(kernels[best][np.ix_(test, training)])
    return scores.reshape(-1, 2)


def _kernel(features: np.ndarray) -> np.ndarray:
    kernel = (features @ features.T).astype(np.float64)
    return kernel / max(kernel.diagonal().mean(), 1e-30)


def _ridge(kernel: np.ndarray, labels: np.ndarray, scenes: np.ndarray) -> GridSearchCV:
    """A linear ridge classifier in its dual form, with its ridge chosen on the training scenes."""
    search = GridSearchCV(KernelRidge(kernel="precomputed"), {"alpha": _RIDGES}, scoring=_separation, cv=GroupKFold(4))
    return search.fit(kernel, labels, groups=scenes)


def _separation(model: KernelRidge, kernel: np.ndarray, labels: np.ndarray) -> float:
    """The area under the ROC curve."""
    scores = model.predict(kernel)
    return float(np.mean(scores[labels > 0, None] > scores[labels < 0]))
