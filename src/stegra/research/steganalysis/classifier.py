"""Score images with classifiers that never saw their scenes."""

from typing import Any

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict

_FOLDS = 10
_RIDGES = (3e-5, 3e-4, 3e-3, 3e-2)


def folds(scenes: np.ndarray, count: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """(training, test) indices. A scene's cover and stego are never apart, or a detector would learn the scene."""
    return list(GroupKFold(count, shuffle=True, random_state=seed).split(scenes, groups=scenes))


def cross_validated_scores(pairs: np.ndarray, scenes: np.ndarray, seed: int) -> np.ndarray:
    """Features [pairs, (cover, stego), features] -> each pair's scores from a classifier that never saw its scene."""
    # Left as they are, the features suit a faint trace in common bins; standardised, a plain one in rare bins.
    centred = pairs.reshape(-1, pairs.shape[2]) - pairs.mean(axis=(0, 1))
    deviations = centred.std(axis=0)
    kernels = [_kernel(centred), _kernel(centred / (deviations + 0.05 * deviations.mean() + 1e-30))]
    labels = np.tile([-1.0, 1.0], len(pairs))
    groups = scenes.repeat(2)
    scores = np.empty(len(labels))
    for training, test in folds(groups, _FOLDS, seed):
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


def scores_of_estimator(estimator: Any, pairs: np.ndarray, scenes: np.ndarray, seed: int) -> np.ndarray:
    """Likewise with a scikit-learn estimator, for which a cover is 0 and a stego image 1."""
    method = next((name for name in ("decision_function", "predict_proba") if hasattr(estimator, name)), "predict")
    splits = folds(scenes.repeat(2), _FOLDS, seed)
    labels = np.tile([0, 1], len(pairs))
    scores = cross_val_predict(estimator, pairs.reshape(len(labels), -1), labels, cv=splits, method=method)
    if method == "predict_proba":
        scores = scores[:, 1]
    return (scores if method == "decision_function" else scores - 0.5).reshape(-1, 2)


def _separation(model: KernelRidge, kernel: np.ndarray, labels: np.ndarray) -> float:
    return roc_auc_score(labels, model.predict(kernel))
