"""Tell a clean JPEG from the work of steghide, OutGuess or F5.

Where its neighbours are zero, a coefficient is hardly ever ±2. steghide swaps values without regard to their
neighbours, which puts both there. OutGuess flips lowest bits but spares +1, which puts only −2 there. F5 moves values
toward zero, which shows against the same picture compressed on a shifted grid (Fridrich, Goljan and Hogea, 2002).
"""

import numpy as np

from stegra.forensics import grid
from stegra.forensics.network import Network
from stegra.imaging import dct
from stegra.imaging.formats.jpeg import Jpeg
from stegra.imaging.formats.jpeg.structure import APP0

NETWORK = Network("jpeg-tools", ("steghide", "outguess", "f5"))
_FEWEST_COEFFICIENTS = 2000

_TILE, _TILES = 64, 8  # blocks a side
_QUIETNESS = (0, 0.03, 0.1, 0.25, 0.5, 1)  # the edges of the groups, as quantiles of the neighbours' activity
_LOW_MODES = ([0, 1, 1], [1, 0, 1])


def likeliest(jpeg: Jpeg) -> str | None:
    return NETWORK.likeliest(features(jpeg), NETWORK.tools if _is_as_libjpeg_leaves_it(jpeg) else ["f5"])


def features(jpeg: Jpeg) -> np.ndarray | None:
    """Of the first component. None if it has too few non-zero coefficients to judge."""
    tiles = _tiles(jpeg.planes(jpeg.coefficients)[0])
    table = jpeg.components[0].steps.astype(np.float32)
    values = np.concatenate([tile.reshape(-1, 64)[:, 1:] for tile in tiles])
    if np.count_nonzero(values) < _FEWEST_COEFFICIENTS or min(tiles[0].shape[:2]) < 3:
        return None
    activity = np.concatenate([_activity(tile).reshape(-1, 64)[:, 1:] for tile in tiles])
    ones, twos = ((np.abs(values) == magnitude).sum(axis=0) for magnitude in (1, 2))
    is_regular = ones >= 1.2 * twos  # not so in a mode that an earlier, coarser compression has left gaps in
    regular = is_regular if np.count_nonzero(values[:, is_regular]) > _FEWEST_COEFFICIENTS / 4 else slice(None)
    general = [np.log(np.count_nonzero(values)), np.log(table.mean()), is_regular.mean(), np.mean(values != 0)]
    by_quietness = _by_quietness(values[:, regular].ravel(), activity[:, regular].ravel())
    return np.array([*general, *by_quietness, *_against_a_shifted_grid(tiles, table)], np.float32)


def _is_as_libjpeg_leaves_it(jpeg: Jpeg) -> bool:
    """steghide and OutGuess write a baseline file with no metadata. Some cameras' own coefficients look like theirs."""
    bodies = [segment.body for segment in jpeg.structure.segments if segment.marker >= APP0]
    return not jpeg.structure.progressive and all(body.startswith((b"JFIF\0", b"Adobe")) for body in bodies)


def _tiles(blocks: np.ndarray) -> list[np.ndarray]:
    rows, columns = (max(length // _TILE, 1) for length in blocks.shape[:2])
    if rows * columns <= _TILES // 2:
        return [blocks]
    corners = zip(*np.divmod(grid.evenly(rows * columns, _TILES), columns), strict=True)
    return [blocks[_TILE * row : _TILE * (row + 1), _TILE * column : _TILE * (column + 1)] for row, column in corners]


def _activity(blocks: np.ndarray) -> np.ndarray:
    """The share of each coefficient's neighbours that are not zero, which neither steghide nor OutGuess changes."""
    nonzero = (blocks != 0).astype(np.float32)
    modes = np.pad(nonzero, ((0, 0), (0, 0), (1, 1), (1, 1)), "reflect")
    in_block = sum(modes[..., u : u + 8, v : v + 8] for u in range(3) for v in range(3)) - nonzero
    places = np.pad(nonzero, ((1, 1), (1, 1), (0, 0), (0, 0)), "reflect")
    beside = places[:-2, 1:-1] + places[2:, 1:-1] + places[1:-1, :-2] + places[1:-1, 2:]
    return (in_block + beside) / 24 + (nonzero.mean(axis=(0, 1)) + nonzero.mean(axis=(2, 3), keepdims=True)) / 4


def _by_quietness(values: np.ndarray, activity: np.ndarray) -> list[float]:
    """For each group: its activity, and the logarithms of the ratios between its counts of small values."""
    edges = np.quantile(activity[values != 0], _QUIETNESS)
    groups = np.searchsorted(edges[1:-1], activity)
    counts = np.bincount(9 * groups + np.clip(values, -4, 4) + 4, minlength=9 * (len(edges) - 1)).reshape(-1, 9) + 1
    found = []
    for edge, (minus_4, minus_3, minus_2, minus_1, zero, one, two, three, four) in zip(edges[1:], counts, strict=True):
        ratios = [
            (one + minus_1) / zero,
            two / one,
            minus_2 / minus_1,
            (three + minus_3) / (two + minus_2),
            (four + minus_4) / (one + minus_1),
        ]
        found += [edge, *np.log(ratios)]
    return found


def _against_a_shifted_grid(tiles: list[np.ndarray], table: np.ndarray) -> np.ndarray:
    """The logarithm of each count of 0, ±1 and ±2 over the same count four pixels away, in low modes and in all."""
    shifted = [
        np.rint(dct.forward(dct.to_blocks(dct.to_plane(dct.inverse(tile * table))[4:, 4:])) / table) for tile in tiles
    ]

    def shares(parts: list[np.ndarray]) -> np.ndarray:
        magnitudes = np.abs(np.concatenate([part.reshape(-1, 8, 8) for part in parts]))
        groups = (magnitudes[:, *_LOW_MODES], magnitudes[:, :3, :3][:, [0, 1, 2, 2, 2], [2, 2, 0, 1, 2]], magnitudes)
        return np.array([(np.count_nonzero(group == value) + 1) / group.size for group in groups for value in range(3)])

    return np.log(shares(tiles) / shares(shifted))
