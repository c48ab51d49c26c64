"""Round patches to 8 bits so that the error falls where it harms least.

The revealer amplifies some directions of a patch hundreds of times, and ignores others. Samples are rounded one by
one, and those still to come make up for each error (Babai's nearest plane, in the metric of the two losses).
"""

import numpy as np
import torch
from torch import Tensor

from stegra.support.compiling import kernel
from stegra.support.threads import parallel_map

_ORDER = np.arange(192) * 77 % 192  # scattered, so that the samples still free always span the patch
_BATCH = 512
_TRIES = 16


def simulated_errors(metric: Tensor, patches: int) -> Tensor:
    """Errors as a `Rounder` makes them where nothing clips, drawn on the metric's device: [batch, patches, 192].

    Each sample's own error is uniform, and the feedback passes it on to the samples still to come.
    """
    feedback = _feedback(metric)[0]
    own = torch.rand(len(metric), patches, 192, device=metric.device) - 0.5
    errors = torch.linalg.solve_triangular(feedback, own, upper=False, left=False, unitriangular=True)
    return errors[..., torch.from_numpy(_ORDER.argsort()).to(metric.device)]


def _feedback(metric: Tensor) -> tuple[Tensor, Tensor]:
    """The metric as L D Lᵀ, in the order of rounding: L below its diagonal of ones, and D."""
    order = torch.from_numpy(_ORDER).to(metric.device)
    root = torch.linalg.cholesky_ex(metric[..., order[:, None], order]).L
    diagonal = root.diagonal(dim1=-2, dim2=-1)
    return (root / diagonal[..., None, :]).tril(-1), diagonal.square()


class Rounder:
    def __init__(self, metric: Tensor, harmless: Tensor) -> None:
        """`metric` [192, 192] weighs an error. `harmless` [192, 192] projects onto what no reader looks at."""
        self._feedback, self._weights = (part.float().contiguous().numpy() for part in _feedback(metric.double()))
        self._harmless = np.ascontiguousarray(harmless.numpy()[np.ix_(_ORDER, _ORDER)], np.float32)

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
