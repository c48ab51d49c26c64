"""Round patches to 8 bits so that the error falls where it harms least.

The revealer amplifies some directions of a patch hundreds of times, and ignores others. Samples are rounded one by
one, and those still to come make up for each error (Babai's nearest plane, in the metric of the two losses).
"""

import numpy as np

from stegra.support.compiling import kernel
from stegra.support.threads import parallel_map

_ORDER = np.arange(192) * 77 % 192  # scattered, so that the samples still free always span the patch
_BATCH = 512
_TRIES = 16


class Rounder:
    def __init__(self, metric: np.ndarray, harmless: np.ndarray) -> None:
        """`metric` [192, 192] weighs an error. `harmless` [192, 192] projects onto what the revealer ignores."""
        root = np.linalg.cholesky(metric[np.ix_(_ORDER, _ORDER)].astype(np.float64))
        self._weights = np.square(np.diag(root)).astype(np.float32)
        self._feedback = np.tril(root / np.diag(root), -1).astype(np.float32)
        self._harmless = np.ascontiguousarray(harmless[np.ix_(_ORDER, _ORDER)], np.float32)

    def __call__(self, patches: np.ndarray) -> np.ndarray:
        """float32 [patches, 192] -> uint8 [patches, 192]."""
        rounded = np.empty(patches.shape, np.uint8)

        def fill(start: int) -> None:
            exact = np.ascontiguousarray(patches[start : start + _BATCH, _ORDER])
            whole = np.empty(exact.shape, np.uint8)
            _round(exact, self._feedback, self._weights, self._harmless, np.empty((5, 192), np.float32), whole)
            rounded[start : start + _BATCH, _ORDER] = whole

        parallel_map(fill, range(0, len(patches), _BATCH))
        return rounded


@kernel
def _round(
    patches: np.ndarray,
    feedback: np.ndarray,
    weights: np.ndarray,
    harmless: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    """Where samples overshoot the range, move the patch away from that end in a harmless direction, and try again."""
    aim, next_aim, wanted, ideal, whole = work[0], work[1], work[2], work[3], work[4]
    size = len(aim)
    for patch in range(len(patches)):
        exact, least = patches[patch], np.float32(np.inf)
        for j in range(size):
            next_aim[j] = exact[j]
        for _ in range(_TRIES):
            for j in range(size):
                aim[j] = wanted[j] = next_aim[j]
                ideal[j] = exact[j]
            harm, overshot = np.float32(0), False
            for k in range(size - 1, -1, -1):
                nearest = np.floor(wanted[k] + np.float32(0.5))
                whole[k] = min(max(nearest, np.float32(0)), np.float32(255))
                harm += weights[k] * (whole[k] - ideal[k]) ** 2
                missed, erred = whole[k] - aim[k], whole[k] - exact[k]
                for j in range(k):
                    wanted[j] -= feedback[k, j] * missed
                    ideal[j] -= feedback[k, j] * erred
                if nearest != whole[k]:
                    push, overshot = (
                        np.float32(1.5) * min(max(whole[k] - wanted[k], np.float32(-2)), np.float32(2)),
                        True,
                    )
                    for j in range(size):
                        next_aim[j] += harmless[k, j] * push
            if harm < least:
                least = harm
                for j in range(size):
                    out[patch, j] = np.uint8(whole[j])
            if not overshot:
                break
