"""The DCT paper's four block features (eq. 2–5), and what each block can carry."""

from dataclasses import dataclass

import numpy as np

from stegra.carriers.block_dct import BAND, BlockDct
from stegra.carriers.coefficients import Coefficients
from stegra.imaging import dct
from stegra.methods.policies.saliency import resized, saliency
from stegra.support.threads import parallel_map

FEATURES = ("variance", "energy", "saliency", "sensitivity")

_HIGH_BAND = (np.add(*np.mgrid[:8, :8]).ravel() >= 8).astype(np.float32)
_LUMINANCE_TABLE = np.array([
    16, 11, 10, 16, 24, 40, 51, 61, 12, 12, 14, 19, 26, 58, 60, 55, 14, 13, 16, 24, 40, 57, 69, 56,
    14, 17, 22, 29, 51, 87, 80, 62, 18, 22, 37, 56, 68, 109, 103, 77, 24, 35, 55, 64, 81, 104, 113, 92,
    49, 64, 78, 87, 103, 121, 120, 101, 72, 92, 95, 98, 112, 100, 103, 99,
], np.float32)  # fmt: skip
_BATCH = 4096


def variance(coefficients: np.ndarray) -> np.ndarray:
    """Of each block's pixels (eq. 2), by Parseval's theorem: [blocks, 64] -> [blocks]."""
    return np.einsum("ij,ij->i", coefficients[:, 1:], coefficients[:, 1:]) / 64


def high_frequency_energy(coefficients: np.ndarray) -> np.ndarray:
    """Over u + v ≥ 8 (eq. 3): [blocks, 64] -> [blocks]."""
    return np.square(coefficients) @ _HIGH_BAND


def visual_sensitivity(coefficients: np.ndarray) -> np.ndarray:
    """Against JPEG's standard table (eq. 5): [blocks, 64] -> [blocks]."""
    return np.abs(coefficients) @ (1 / _LUMINANCE_TABLE)


@dataclass(frozen=True)
class Blocks:
    """Every block of every channel, in the carrier's order."""

    features: np.ndarray
    """float32 [blocks, FEATURES]"""
    room: np.ndarray
    """How many of a block's numbers count toward the payload. A block with none is invalid (eq. 9)."""
    shapes: list[tuple[int, ...]]
    """The rows and columns of each channel."""

    @classmethod
    def of(cls, carrier: BlockDct | Coefficients) -> "Blocks":
        if isinstance(carrier, Coefficients):
            channels = [_measure(blocks, steps) for blocks, steps in carrier.components()]
            means = [channel[..., 2] for channel in channels]
            attention = saliency(means[0], means[1:3])
            room = np.count_nonzero(carrier.numbers.reshape(-1, 64)[:, 1:], axis=1)
        else:
            channels = [_measure(blocks, None) for blocks in carrier.blocks]
            means = [channel[..., 2] for channel in channels]
            opponents = [means[0] - means[1], means[2] - (means[0] + means[1]) / 2] if len(means) >= 3 else []
            attention = saliency(np.mean(means, axis=0), opponents)
            room = np.full(len(carrier.numbers) // BAND, BAND)
            room[carrier.wet()[::BAND] // BAND] = room[carrier.pinned()] = 0
        for channel in channels:
            channel[..., 2] = resized(attention, channel.shape)  # eq. 4
        return cls(np.concatenate([c.reshape(-1, 4) for c in channels]), room, [c.shape[:2] for c in channels])


def _measure(blocks: np.ndarray, steps: np.ndarray | None) -> np.ndarray:
    """Quantised coefficients, or pixels if there are no steps -> [rows, columns, 4], with the mean for the saliency."""
    rows, measured = blocks.reshape(-1, 64), np.empty((blocks.size // 64, 4), np.float32)

    def fill(start: int) -> None:
        batch = rows[start : start + _BATCH].astype(np.float32)
        f = dct.forward(batch - 128) if steps is None else batch * steps.ravel().astype(np.float32)
        measured[start : start + _BATCH].T[:] = (
            variance(f),
            high_frequency_energy(f),
            f[:, 0] / 8,
            visual_sensitivity(f),
        )

    parallel_map(fill, range(0, len(rows), _BATCH))
    return measured.reshape(*blocks.shape[:2], 4)
