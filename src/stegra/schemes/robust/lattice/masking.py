"""Of all the changes that move the symbols as wanted, the one that shows least."""

import numpy as np
from PIL import Image, ImageFilter

from stegra.schemes.robust.lattice.signature import Turn
from stegra.schemes.robust.lattice.spectrum import SIDE, analyse, synthesise
from stegra.schemes.robust.lattice.symbols import Lattice

_SMOOTH = 20  # how much more a change costs in a sky, or in pure white, than in texture
_ITERATIONS = 12


class Masking:
    def __init__(self, luma: np.ndarray, wet: np.ndarray | None, turn: Turn, lattice: Lattice) -> None:
        self.lattice = lattice
        self.rows, self.columns = np.divmod(lattice.places, SIDE)
        self.counts = (int(self.rows.max()) + 1, int(self.columns.max()) + 1)
        height, width = turn.shape(tuple(5 * count // 4 for count in self.counts))
        small = Image.fromarray(luma).resize((width, height), Image.Resampling.BOX)
        detail = np.abs(np.asarray(small, np.int16) - np.asarray(small.filter(ImageFilter.BoxBlur(1))))
        # The least activity nearby, so that an edge does not lend its cover to the sky beside it.
        activity = Image.fromarray(np.minimum(16 * detail, 255).astype(np.uint8)).filter(ImageFilter.BoxBlur(1))
        texture = np.asarray(activity.filter(ImageFilter.MinFilter(3)).filter(ImageFilter.BoxBlur(1)), np.float32) / 16
        weights = 1 + _SMOOTH / (1 + np.square(texture / 0.6))
        if wet is not None:
            wet_share = Image.fromarray(wet.view(np.uint8) * np.uint8(255)).resize(small.size, Image.Resampling.BOX)
            weights[np.asarray(wet_share) > 0] = 4 * _SMOOTH
        weights[np.abs(np.asarray(small, np.int16) - 128) > 124] = 4 * _SMOOTH
        self.weights = np.ascontiguousarray(turn.plane(weights))

    def least_visible(self, moves: np.ndarray) -> np.ndarray:
        """Conjugate gradients on the weighted squared change, among the changes that leave the symbols alone."""
        change = self.lattice.signs * moves.astype(np.float32)
        residual = -self._harmless(self._weighed(change))
        direction = residual
        energy = np.vdot(residual, residual)
        for _ in range(_ITERATIONS):
            bent = self._harmless(self._weighed(direction))
            length = energy / (np.vdot(direction, bent) + 1e-9)
            change = change + length * direction
            residual = residual - length * bent
            before = energy
            energy = np.vdot(residual, residual)
            direction = residual + energy / (before + 1e-9) * direction
        return self._spectrum(change, (SIDE, SIDE))

    def _harmless(self, change: np.ndarray) -> np.ndarray:
        return change - self.lattice.signs * (change * self.lattice.signs).sum(axis=0)

    def _weighed(self, change: np.ndarray) -> np.ndarray:
        plane = synthesise(self._spectrum(change, self.counts), self.weights.shape)
        return analyse(plane * self.weights, self.counts)[self.rows, self.columns]

    def _spectrum(self, change: np.ndarray, counts: tuple[int, int]) -> np.ndarray:
        spectrum = np.zeros(counts, np.float32)
        spectrum[self.rows, self.columns] = change
        return spectrum
