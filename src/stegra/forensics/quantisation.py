"""Recover the quantisation table of an earlier JPEG compression from DCT coefficients on its grid.

A coefficient that was quantised with step q lies near a multiple of q. After Fan and de Queiroz, "Identification of
bitmap compression history: JPEG detection and quantizer estimation", IEEE Trans. Image Process., 2003.
"""

from dataclasses import dataclass

import numpy as np

from stegra.imaging.formats.jpeg import tables

ROUNDING_NOISE = 0.33
"""The deviation that rounding the decoded pixels leaves in a coefficient, with a little to spare."""

_STEPS = np.arange(1, 256, dtype=np.float32)
_OUTLIERS = 0.05  # clipped or retouched blocks
_MOST_VALUES = 500
_CONVINCING = 8  # a log-likelihood ratio
_STANDARD_FIT = 0.9


@dataclass(frozen=True)
class Evidence:
    """For each mode and each step from 1 to 255, the log-likelihood ratio of that step against no quantisation."""

    ratios: np.ndarray
    """[64, 255]"""
    reach: np.ndarray
    """[64]: a magnitude that one block in fifty clearly exceeds, or 0 if there is only noise."""

    @classmethod
    def of(cls, coefficients: np.ndarray, noise: float, later_table: np.ndarray | None = None) -> "Evidence":
        """Of [blocks, 64]. `later_table` is one that has since quantised them again, on the same grid."""
        widths = np.full(64, 0.25) if later_table is None else later_table.ravel()
        columns = [np.abs(column[np.abs(column) > 4.5 * ROUNDING_NOISE]) for column in coefficients.T]
        ratios = [_ratios(values, noise, float(width)) for values, width in zip(columns, widths, strict=True)]
        large = np.quantile(np.abs(coefficients), 0.98, axis=0) if len(coefficients) else np.zeros(64)
        return cls(np.array(ratios), np.where(large - widths / 2 > 3.5 * noise, large, 0))

    @property
    def strength(self) -> float:
        return float(self.ratios.max(axis=1)[self.is_known].sum())

    @property
    def is_known(self) -> np.ndarray:
        return self.ratios.max(axis=1) > _CONVINCING

    def standard_quality(self, base: np.ndarray) -> tuple[int, bool] | None:
        """The quality of libjpeg's table that explains the evidence, if any does, and whether it is transposed."""
        choices = [(quality, turned) for turned in (False, True) for quality in range(100, 0, -1)]
        fits = [self._fit(tables.scaled(base.T if turned else base, quality)) for quality, turned in choices]
        best = int(np.argmax(fits))
        return choices[best] if fits[best] >= _STANDARD_FIT * self.strength else None

    def table(self, base: np.ndarray, fallback: np.ndarray) -> np.ndarray:
        """Modes that hold only zeros tell nothing. They get `base`, scaled to fit the rest, or else `fallback`."""
        known = self.is_known
        if not known.any():
            return fallback
        steps = self.ratios.argmax(axis=1) + 1
        scale = np.median(steps[known] / base.ravel()[known])
        guessed = np.clip(np.rint(scale * base.ravel()), 1, 255).astype(int)
        would_erase = (self.reach > 0) & (self.reach < 0.75 * guessed)
        is_refuted = would_erase | (self.ratios[np.arange(64), guessed - 1] < -_CONVINCING)
        return np.where(known | is_refuted, steps, guessed).reshape(8, 8)

    def _fit(self, table: np.ndarray) -> float:
        return float(self.ratios[np.arange(64), table.ravel() - 1].sum())


def _ratios(values: np.ndarray, noise: float, width: float) -> np.ndarray:
    """Each value is known to within `width`. Those that a step would make zero say nothing about it."""
    values = values[:: len(values) // _MOST_VALUES + 1]
    levels, counts = np.unique(np.rint(values / width), return_counts=True)
    levels = (levels * width).astype(np.float32)
    ratios = np.zeros(len(_STEPS))
    is_testable = (max(width, 4 * noise) < _STEPS) & (2 * levels.max(initial=0) > _STEPS)
    steps = _STEPS[is_testable, None]
    multiples = np.rint(levels / steps)
    distances = levels - steps * multiples
    sharpness = np.float32(0.85 / noise)  # tanh then stands for the normal distribution's erf
    mass = (np.tanh(sharpness * (distances + width / 2)) - np.tanh(sharpness * (distances - width / 2))) / 2
    each = np.log(_OUTLIERS + (1 - _OUTLIERS) * mass * steps / width)
    ratios[is_testable] = (each * (multiples > 0)) @ counts
    return ratios
