"""From a mark to its frame."""

import numpy as np

from stegra.schemes.robust.planes import local_mean
from stegra.schemes.robust.tiled import frame, placement, tile
from stegra.schemes.robust.tiled.finding import Mark
from stegra.schemes.robust.tiled.whitening import whitened

_ROUNDS = 8
_REACH = 64  # cells, over which the pilots tell whether the pattern is there


def frame_of(mark: Mark) -> bytes | None:
    """None if too little of it is left."""
    cells, _ = placement.rectified(mark.picture, mark.placement)
    residual = whitened(cells)
    return _decoded(residual) or _decoded(residual * _presence(residual))


def _decoded(residual: np.ndarray) -> bytes | None:
    return frame.decoded(tile.coded_part(llrs(tile.symbols_in(residual))))


def llrs(received: np.ndarray) -> np.ndarray:
    """log(P(+1) / P(−1)) of each symbol, if received = gain · symbol + Gaussian noise.

    Each ring's gain starts from its pilots, and is then fitted to all its symbols by expectation maximisation.
    """
    rings = received.reshape(tile.RINGS, -1)
    rings = rings / (rings.std(axis=1, keepdims=True) + 1e-12)
    pilots = tile.pilots().reshape(rings.shape)
    expected = pilots * tile.SYMBOLS / tile.PILOTS
    for _ in range(_ROUNDS):
        gains = np.clip((rings * expected).mean(axis=1, keepdims=True), 0.05, 0.98)
        ratios = 2 * gains * rings / (1 - gains**2)
        expected = np.where(pilots != 0, pilots, np.tanh(ratios / 2))
    return ratios.ravel()


def _presence(residual: np.ndarray) -> np.ndarray:
    """From 0 to 1: how well the pilots fit around each cell. It is near 0 in another photo on the same page."""
    fit = local_mean(residual * tile.pattern(tile.pilots(), residual.shape), _REACH)
    return np.clip(fit / (np.quantile(fit[::8, ::8], 0.9) + 1e-12), 0, 1)
