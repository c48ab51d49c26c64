"""The DCT paper's four block features (eq. 2–5), and what each block can carry."""

from dataclasses import dataclass

import numpy as np

from stegra.carriers.base import BlockCarrier, Spectra
from stegra.imaging.formats.jpeg import tables
from stegra.methods.policies.saliency import resized, saliency
from stegra.support.threads import parallel_map

FEATURES = ("variance", "energy", "saliency", "sensitivity")
SALIENCY = FEATURES.index("saliency")

_HIGH_BAND = (np.add(*np.mgrid[:8, :8]).ravel() >= 8).astype(np.float32)
_LUMINANCE_TABLE = tables.LUMINANCE.ravel().astype(np.float32)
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
    capacities: np.ndarray
    """How many of a block's numbers count toward the payload. A block with none is invalid (eq. 9)."""
    shapes: list[tuple[int, ...]]
    """The rows and columns of each channel."""

    @classmethod
    def of(cls, carrier: BlockCarrier) -> "Blocks":
        channels = [_measure(blocks, spectra) for blocks, spectra in carrier.block_channels()]
        attention = saliency(*carrier.opponent_colours([channel[..., SALIENCY] for channel in channels]))
        for channel in channels:
            channel[..., SALIENCY] = resized(attention, channel.shape)  # eq. 4
        features = np.concatenate([channel.reshape(-1, len(FEATURES)) for channel in channels])
        return cls(features, carrier.block_capacities(), [channel.shape[:2] for channel in channels])


def _measure(blocks: np.ndarray, spectra: Spectra) -> np.ndarray:
    """[rows, columns, 8, 8] -> [rows, columns, FEATURES], with each block's mean in the saliency's place."""
    rows = blocks.reshape(-1, 64)
    measured = np.empty((len(rows), len(FEATURES)), np.float32)

    def fill(start: int) -> None:
        coefficients = spectra(rows[start : start + _BATCH])
        measured[start : start + _BATCH].T[:] = (
            variance(coefficients),
            high_frequency_energy(coefficients),
            coefficients[:, 0] / 8,
            visual_sensitivity(coefficients),
        )

    parallel_map(fill, range(0, len(rows), _BATCH))
    return measured.reshape(*blocks.shape[:2], len(FEATURES))
