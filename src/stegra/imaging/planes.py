"""A channel as a detector sees it."""

from dataclasses import dataclass

import numpy as np

from stegra.imaging import dct

KB = np.array([[-1, 2, -1], [2, -4, 2], [-1, 2, -1]])
KV = np.array([[-1, 2, -2, 2, -1], [2, -6, 8, -6, 2], [-2, 8, -12, 8, -2], [2, -6, 8, -6, 2], [-1, 2, -2, 2, -1]])
"""The two square high-pass filters of steganalysis."""


@dataclass(frozen=True)
class Plane:
    values: np.ndarray
    """float32 [height, width], unrounded if they are a JPEG's."""
    step: float = 1
    """The scale of an embedding change: 1 for pixels, and for a JPEG the step that DCTR ties to its quality."""
    coefficients: np.ndarray | None = None
    """A JPEG's, quantised: [rows, columns, 8, 8]."""

    @classmethod
    def of_coefficients(cls, coefficients: np.ndarray, steps: np.ndarray) -> "Plane":
        values = dct.to_plane(dct.inverse(coefficients * steps.astype(np.float32)))
        # At quality 50 the standard table's mean is 57.6, and DCTR's step is 8.
        return cls(values, max(8 * float(steps.mean()) / 57.6, 0.2), coefficients)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape[:2]

    def cropped(self, top: int, left: int, bottom: int, right: int) -> "Plane":
        """`top` and `left` lie on the JPEG grid."""
        values = self.values[top:bottom, left:right]
        if self.coefficients is None:
            return Plane(values, self.step)
        return Plane(values, self.step, self.coefficients[top // 8 : bottom // 8, left // 8 : right // 8])


def kb_residuals(pixels: np.ndarray) -> np.ndarray:
    """Each inner sample less the KB filter's prediction of it: [height, width, ...] -> [height − 2, width − 2, ...]."""
    values = pixels.astype(np.float32, copy=False)
    down = values[:-2] + values[2:] - 2 * values[1:-1]
    return (down[:, :-2] + down[:, 2:] - 2 * down[:, 1:-1]) / 4
