"""Where the tiles lie in a picture: a homography [3, 3] from cells to samples, both as (x, y, 1).

The corner of the first cell or sample is (0, 0), so its centre is (½, ½).
"""

from itertools import product

import numpy as np
from PIL import Image

from stegra.imaging.sizes import Size, scaled
from stegra.schemes.robust.planes import resized, size_of
from stegra.schemes.robust.tiled import tile
from stegra.schemes.robust.tiled.periods import vertex

_OVERSAMPLING = 1.5  # samples a cell, at which bicubic interpolation loses little and aliases nothing
_TURNS = [np.diag(signs)[:, order] for signs in product((1, -1), repeat=2) for order in ([0, 1], [1, 0])]


def affine(linear: np.ndarray, shift: np.ndarray | tuple[float, float] = (0, 0)) -> np.ndarray:
    return np.vstack([np.column_stack([linear, shift]), (0, 0, 1)])


def stretch(size: Size, onto: Size) -> np.ndarray:
    return affine(np.diag(np.divide(onto, size)))


def applied(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    """[2, points] -> [2, points]."""
    mapped = homography[:, :2] @ points + homography[:, 2:]
    return mapped[:2] / mapped[2]


def corners(size: Size) -> np.ndarray:
    """[2, 4], row by row."""
    return np.array([[0, 1, 0, 1], [0, 0, 1, 1]]) * np.array(size)[:, None]


def warped(plane: np.ndarray, homography: np.ndarray, size: Size, outside: float = 0) -> np.ndarray:
    """A float32 plane of `size`, each of whose points is taken from where `homography` sends it."""
    coefficients = tuple((homography / homography[2, 2]).ravel()[:8])
    transform = Image.fromarray(plane).transform
    return np.asarray(
        transform(size, Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BICUBIC, fillcolor=outside)
    )


def oversampled_size(size: Size, placement: np.ndarray) -> Size:
    """At which a picture still holds all of its pattern."""
    samples_a_cell = np.linalg.svd(placement[:2, :2] / placement[2, 2], compute_uv=False).min()
    return scaled(size, min(_OVERSAMPLING / samples_a_cell, 1))


def rectified(picture: np.ndarray, placement: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The whole picture as a plane of cells whose corner is a tile's, and that plane's own placement."""
    size = size_of(picture)
    extremes = applied(np.linalg.inv(placement), corners(size))
    origin = np.floor(extremes.min(axis=1) / tile.SIDE + 0.01) * tile.SIDE
    columns, rows = np.ceil(extremes.max(axis=1) - origin).astype(int).tolist()
    placement = placement @ affine(np.eye(2), origin)
    source = resized(picture, oversampled_size(size, placement))
    onto_source = stretch(size, size_of(source)) @ placement
    return warped(source, onto_source, (columns, rows), float(source.mean())), placement


def locked(residual: np.ndarray, grid: np.ndarray) -> tuple[np.ndarray, float]:
    """From a placement that has the right grid, to the one of its shifts, turns and mirrors that the pilots fit best.

    Gives that fit too, in standard deviations. Only phases count, so no photo can make it large.
    """
    spectrum = np.fft.fft2(_folded_along(residual, grid))
    phases = spectrum / (np.abs(spectrum) + 1e-12)
    pilots = tile.pilots().view(np.complex64)
    down, across = tile.frequencies()
    fits = []
    for turn in _TURNS:
        turned_across, turned_down = turn @ (across, down)
        products = np.zeros((2 * tile.SIDE, tile.SIDE + 1), np.complex64)  # twice as fine as the cells
        products[down, across] = phases[turned_down, turned_across] * pilots.conj()
        fits.append(np.fft.irfft2(products, norm="forward") / np.sqrt(2 * tile.PILOTS))
    best, y, x = np.unravel_index(np.argmax(fits), np.shape(fits))
    fit = fits[best]
    around = np.arange(-1, 2)
    shift = np.array(
        [x + vertex(fit[y].take(x + around, mode="wrap")), y + vertex(fit[:, x].take(y + around, mode="wrap"))]
    )
    about_a_centre = affine(_TURNS[best], 0.5 - _TURNS[best] @ (0.5, 0.5))
    return grid @ about_a_centre @ affine(np.eye(2), shift / 2), float(fit[y, x])


def _folded_along(residual: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """The sum of the tiles, with each sample put into the cell that it lies in."""
    y, x = (np.arange(length, dtype=np.float32) + 0.5 for length in residual.shape)
    across, down, scale = (a * x + (b * y + c)[:, None] for a, b, c in np.linalg.inv(grid).astype(np.float32))
    columns, rows = (np.floor(cells / scale).astype(np.int32) & tile.SIDE - 1 for cells in (across, down))
    sums = np.bincount((rows * tile.SIDE + columns).ravel(), residual.ravel(), tile.SIDE**2)
    return sums.reshape(tile.SIDE, tile.SIDE)
