"""UERD: Guo, Ni, Su, Tang and Shi, "Using statistical image model for JPEG steganography: uniform embedding
revisited", IEEE Trans. Inf. Forensics Secur., 2015.

    ρ = q / (E + ¼ Σ E of the eight neighbours),  where E is the block's Σ |AC coefficient| · q
"""

import numpy as np

from stegra.carriers.base import Domain
from stegra.methods.base import CostMethod

_LEAST_ENERGY = 1e-6  # a flat neighbourhood is all but forbidden


def uerd(coefficients: np.ndarray, steps: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Quantised coefficients [rows, columns, 8, 8] and their quantisation steps [8, 8] -> costs of the same shape."""
    rows, columns = coefficients.shape[:2]
    modes = steps.astype(np.float32)
    energy = np.abs(coefficients.reshape(rows, columns, 64)[..., 1:]) @ modes.ravel()[1:]
    padded = np.pad(energy, 1, "symmetric")
    nine = sum(padded[y : y + rows, x : x + columns] for y in range(3) for x in range(3))
    modes[0, 0] = (modes[0, 1] + modes[1, 0]) / 2
    return np.divide(modes, np.maximum(0.75 * energy + 0.25 * nine, _LEAST_ENERGY)[..., None, None], out=out)


UERD = CostMethod("uerd", (Domain.JPEG,), lambda carrier: carrier.costs_by_component(uerd))
