"""The 8×8 block DCT of JPEG."""

import numpy as np

_frequency, _position = np.mgrid[:8, :8]
BASIS = np.cos((2 * _position + 1) * _frequency * np.pi / 16) * np.where(_frequency == 0, np.sqrt(1 / 8), 1 / 2)
"""Orthonormal: [frequency, position]."""

MIDDLE_BAND = np.flatnonzero((_frequency + _position >= 2) & (_frequency + _position <= 8))
"""The 40 places 8u + v of a block with 2 ≤ u + v ≤ 8."""

_BASIS_2D = np.kron(BASIS, BASIS).astype(np.float32)


def to_blocks(plane: np.ndarray) -> np.ndarray:
    """A view of the whole blocks: [height, width, ...] -> [rows, columns, 8, 8, ...]."""
    rows, columns = plane.shape[0] // 8, plane.shape[1] // 8
    return plane[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8, *plane.shape[2:]).swapaxes(1, 2)


def to_plane(blocks: np.ndarray) -> np.ndarray:
    """[rows, columns, 8, 8] -> [height, width]."""
    return blocks.swapaxes(1, 2).reshape(8 * blocks.shape[0], 8 * blocks.shape[1])


def forward(blocks: np.ndarray) -> np.ndarray:
    """Pixels to coefficients: [..., 8, 8] -> float32 [..., 8, 8]."""
    return (blocks.astype(np.float32, order="C").reshape(-1, 64) @ _BASIS_2D.T).reshape(blocks.shape)


def inverse(coefficients: np.ndarray) -> np.ndarray:
    """Coefficients to pixels: [..., 8, 8] -> float32 [..., 8, 8]."""
    return (coefficients.astype(np.float32, order="C").reshape(-1, 64) @ _BASIS_2D).reshape(coefficients.shape)
