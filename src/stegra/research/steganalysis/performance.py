"""How well scores tell stego images from covers."""

from dataclasses import dataclass

import numpy as np
from sklearn import metrics

_ALASKA_KNEE = 0.4  # below this true-positive rate, the area counts twice


@dataclass(frozen=True)
class Roc:
    false_positives: np.ndarray
    true_positives: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray) -> "Roc":
        """`scores` is [pairs, (cover, stego)]."""
        return cls(*metrics.roc_curve(np.tile([0, 1], len(scores)), scores.ravel())[:2])

    @property
    def p_e(self) -> float:
        """The least of (P_FA + P_MD) / 2 over all thresholds."""
        return float(np.min(self.false_positives + 1 - self.true_positives) / 2)

    @property
    def auc(self) -> float:
        return float(metrics.auc(self.false_positives, self.true_positives))

    @property
    def weighted_auc(self) -> float:
        """As in the ALASKA2 challenge, scaled so that a perfect detector has 1. Guessing has 0.586."""
        after = int(np.searchsorted(self.true_positives, _ALASKA_KNEE))
        around = slice(after - 1, after + 1)
        knee = np.interp(_ALASKA_KNEE, self.true_positives[around], self.false_positives[around])
        across = np.insert(self.false_positives, after, knee)
        up = np.insert(self.true_positives, after, _ALASKA_KNEE)
        return float((self.auc + np.trapezoid(np.minimum(up, _ALASKA_KNEE), across)) / (1 + _ALASKA_KNEE))


def accuracies(scores: np.ndarray) -> np.ndarray:
    """Each pair's accuracy, 0, ½ or 1, at the detector's own threshold of 0."""
    return ((scores[:, 0] <= 0).astype(float) + (scores[:, 1] > 0)) / 2


def auc_across_pairs(scores: np.ndarray) -> float:
    """How often a stego image scores above the cover of another pair. An analyst never has its own cover."""
    covers = np.sort(scores[:, 0])
    above = (np.searchsorted(covers, scores[:, 1], "left") + np.searchsorted(covers, scores[:, 1], "right")) / 2
    above_own = (np.sign(scores[:, 1] - scores[:, 0]) + 1) / 2
    return float((above - above_own).sum() / max(len(scores) * (len(scores) - 1), 1))
