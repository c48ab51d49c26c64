"""The outline of a screen or a print in a photograph of it. Straightening that takes the perspective away."""

import numpy as np

from stegra.imaging.sizes import Size
from stegra.schemes.robust.planes import fitted, resized, size_of, smoothed
from stegra.schemes.robust.tiled import placement

_LONG_SIDE = 720
_SLOPES = np.linspace(-0.25, 0.25, 161, dtype=np.float32)
_CONTRAST = 3  # levels over two pixels
_SUPPORT = 0.3  # the share of the rows that a side must cross


def straightening(luma: np.ndarray) -> tuple[np.ndarray, Size] | None:
    """The homography from a rectangle to the outline, and that rectangle's size. None if there is no clear outline."""
    small = smoothed(resized(luma, fitted(size_of(luma), _LONG_SIDE)))
    if not (sides := _sides(small)) or not (ends := _sides(small.T)):
        return None
    points = np.array([np.cross(side, end[[1, 0, 2]]) for end in ends for side in sides]).T
    corners = placement.applied(placement.stretch(size_of(small), size_of(luma)), points[:2] / points[2])
    widths, heights = corners[0, 1::2] - corners[0, ::2], corners[1, 2:] - corners[1, :2]
    if min(widths) < luma.shape[1] / 4 or min(heights) < len(luma) / 4:
        return None
    size = round(widths.mean()), round(heights.mean())
    return _homography(placement.corners(size), corners), size


def _sides(plane: np.ndarray) -> list[np.ndarray]:
    """The longest steep edge in the left half and in the right half, each as (a, b, c) with a x + b y + c = 0.

    A Hough transform finds them, and least squares makes them exact.
    """
    height, width = plane.shape
    across = np.abs(plane[1:-1:2, 2:] - plane[1:-1:2, :-2])
    down = np.abs(plane[2::2, 2:-2] - plane[:-2:2, 2:-2])
    middle = across[:, 1:-1]
    is_edge = (middle > np.maximum(_CONTRAST, 2 * down)) & (middle >= across[:, :-2]) & (middle > across[:, 2:])
    rows, columns = np.nonzero(is_edge)
    y, x = (2 * rows + 1.5 - height / 2).astype(np.float32), (columns + 2.5).astype(np.float32)
    votes = np.array(
        [np.bincount(np.clip(x - slope * y, 0, width).astype(int), minlength=width + 1) for slope in _SLOPES]
    )
    votes = votes[:, 1:-2] + votes[:, 2:-1]  # column i is now for the lines within a pixel of i + 2
    lines = []
    for start in (0, width // 2):
        half = votes[:, start : start + width // 2]
        if half.max(initial=0) <= _SUPPORT * len(middle) + 2:
            return []
        row, column = np.unravel_index(half.argmax(), half.shape)
        is_near = np.abs(x - _SLOPES[row] * y - (start + column + 2)) < 1.5
        slope, intercept = np.polyfit(y[is_near] + height / 2, x[is_near], 1)
        lines.append(np.array([-1, slope, intercept]))
    return lines


def _homography(points: np.ndarray, images: np.ndarray) -> np.ndarray:
    """That sends four points [2, 4] to their images."""

    def from_basis(four: np.ndarray) -> np.ndarray:
        homogeneous = np.vstack([four, np.ones(4)])
        return homogeneous[:, :3] * np.linalg.solve(homogeneous[:, :3], homogeneous[:, 3])

    return from_basis(images) @ np.linalg.inv(from_basis(points))
