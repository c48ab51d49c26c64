"""Score images with classifiers that never saw their scenes."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, cross_val_predict

from stegra.research.steganalysis import performance

_FOLDS = 10
_INTERCEPT = 1e4
_RIDGES = (3e-6, 3e-5, 3e-4, 3e-3, 3e-2, 0.3)


def folds(scenes: np.ndarray, count: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """(training, test) indices. A scene's cover and stego are never apart, or a detector would learn the scene."""
    return list(GroupKFold(count, shuffle=True, random_state=seed).split(scenes, groups=scenes))


def cross_validated_scores(pairs: Iterable[Iterable[np.ndarray]], scenes: np.ndarray, seed: int) -> np.ndarray:
    """Each pair's two scores from a linear ridge classifier that never saw its scene: [pairs, (cover, stego)].

    An image is given as [tiles, features], and its score is the mean of its tiles'.
    """
    images = [np.atleast_2d(image) for pair in pairs for image in pair]
    owners = np.repeat(np.arange(len(images)), [len(image) for image in images])
    centred = np.concatenate(images)
    centred -= centred.mean(axis=0)
    # Left as they are, the features suit a faint trace in common bins; standardised, a plain one in rare bins.
    deviations = centred.std(axis=0)
    kernels = [_kernel(centred), _kernel(centred / (deviations + 0.05 * deviations.mean() + 1e-30))]
    groups = scenes.repeat(2)[owners]
    scores = np.empty(len(owners))
    for training, test in folds(groups, _FOLDS, seed):
        fits = [
            (*fit, kernel)
            for kernel in kernels
            for fit in _ridge_fits(kernel[np.ix_(training, training)], owners[training], groups[training])
        ]
        _, weights, kernel = max(fits, key=lambda fit: fit[0])
        scores[test] = kernel[np.ix_(test, training)] @ weights
    return _by_image(scores, owners).reshape(-1, 2)


def _kernel(features: np.ndarray) -> np.ndarray:
    """With a free intercept. Without one, centring would let the training rows tell the sum of the test rows."""
    kernel = (features @ features.T).astype(np.float64)
    return kernel / max(kernel.diagonal().mean(), 1e-30) + _INTERCEPT


def _ridge_fits(kernel: np.ndarray, owners: np.ndarray, scenes: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """For each ridge: the AUC with one scene left out at a time, and the weights of the classifier's dual form.

    With G = (K + ridge · I)⁻¹ and the weights α = G y, leaving out the rows S gives them the scores y − G_SS⁻¹ α_S.
    """
    labels = 2.0 * (owners % 2) - 1
    members = [np.flatnonzero(scenes == scene) for scene in np.unique(scenes)]
    values, vectors = np.linalg.eigh(kernel)
    for ridge in _RIDGES:
        scaled = vectors / (np.maximum(values, 0) + ridge)
        weights = scaled @ (labels @ vectors)
        left_out = labels.copy()
        for rows in members:
            left_out[rows] -= np.linalg.solve(scaled[rows] @ vectors[rows].T, weights[rows])
        yield performance.auc_across_pairs(_by_image(left_out, owners).reshape(-1, 2)), weights


def _by_image(scores: np.ndarray, owners: np.ndarray) -> np.ndarray:
    _, index, tiles = np.unique(owners, return_inverse=True, return_counts=True)
    return np.bincount(index, scores) / tiles


def scores_of_estimator(estimator: Any, pairs: np.ndarray, scenes: np.ndarray, seed: int) -> np.ndarray:
    """Likewise with a scikit-learn estimator, for which a cover is 0 and a stego image 1."""
    method = next((name for name in ("decision_function", "predict_proba") if hasattr(estimator, name)), "predict")
    splits = folds(scenes.repeat(2), _FOLDS, seed)
    labels = np.tile([0, 1], len(pairs))
    scores = cross_val_predict(estimator, pairs.reshape(len(labels), -1), labels, cv=splits, method=method)
    if method == "predict_proba":
        scores = scores[:, 1]
    return (scores if method == "decision_function" else scores - 0.5).reshape(-1, 2)
