"""Tell a clean colour image from one that was changed all over, by dense embedding or by steghide.

A photo's finest detail is nearly the same in its three channels, and weak wherever it is smooth. Dense embedding adds
noise of one strength to every sample, each channel on its own. steghide's swaps add lone specks of colour.
"""

import numpy as np

from stegra.forensics.grid import evenly
from stegra.forensics.network import Network
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.planes import kb_residuals

NETWORK = Network("pixel-tools", ("dense", "steghide"))

_TILE, _TILES, _FEWEST_TILES = 24, 600, 24
_AXES = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]], np.float32) / np.sqrt(np.array([[3], [2], [6]], np.float32))


def likeliest(bitmap: Bitmap) -> str | None:
    """steghide writes no lossless format but BMP."""
    return NETWORK.likeliest(features(bitmap.colour), NETWORK.tools if bitmap.format == "bmp" else ["dense"])


def features(pixels: np.ndarray) -> np.ndarray | None:
    """Of uint8 RGB [height, width, 3], and else None: in grey, such noise cannot be told from a camera's."""
    rows, columns = len(pixels) // _TILE, pixels.shape[1] // _TILE
    if pixels.shape[2] != 3 or pixels.dtype != np.uint8 or rows * columns < _FEWEST_TILES:
        return None
    row, column = np.divmod(evenly(rows * columns, _TILES), columns)
    tiles = pixels[: rows * _TILE, : columns * _TILE].reshape(rows, _TILE, columns, _TILE, 3)[row, :, column]
    means = tiles.mean(axis=(1, 2))
    tiles = tiles[((means > 4) & (means < 251)).all(axis=1)]  # clipping takes half of the noise away
    if len(tiles) < _FEWEST_TILES:
        return None
    planes = np.moveaxis(tiles @ _AXES.T, 0, 2)
    fine = kb_residuals(planes)
    coarse = planes[1:-1, 1:-1] - (planes[:-2, 1:-1] + planes[2:, 1:-1] + planes[1:-1, :-2] + planes[1:-1, 2:]) / 4
    return np.concatenate(
        [_statistics(residuals) for residuals in (coarse, fine, kb_residuals(fine))], dtype=np.float32
    )


def _statistics(residuals: np.ndarray) -> np.ndarray:
    """Of [height, width, tiles, axes]: how strong they are over the tiles, and how spiky in the smoothest."""
    squares = np.square(residuals)
    variances = squares.mean(axis=(0, 1)) + 1e-3
    smoothest = np.argsort(variances[:, 0])[: len(variances) // 3]
    kurtosis = np.square(squares[:, :, smoothest]).mean(axis=(0, 1)) / np.square(variances[smoothest])
    levels = np.log(variances)
    centred = levels - levels.mean(axis=0)
    slopes = centred[:, 0] @ centred[:, 1:] / (centred[:, 0] @ centred[:, 0] + 1e-3)
    spread = np.quantile(levels, [0.03, 0.2, 0.5, 0.9], axis=0).ravel()
    return np.concatenate([spread, levels[smoothest].mean(axis=0), np.log1p(np.median(kurtosis, axis=0)), slopes])
