"""Signs that a picture was a JPEG before it became this file, and how fine a JPEG's own tables are."""

from dataclasses import dataclass

import numpy as np

from stegra.forensics import grid
from stegra.forensics.quantisation import ROUNDING_NOISE, Evidence
from stegra.imaging import dct, ycbcr
from stegra.imaging.formats.jpeg import Jpeg, tables

_WINDOWS, _BLOCKS = 1200, 20_000
_NOISES = (ROUNDING_NOISE, 0.6, 1.1, 2.0)
_FINEST_SAFE = 11  # the mean squared step: 7.4 at quality 98, and 16 at quality 97
_FEWEST_KNOWN_MODES = 3
_GAP = 0.3
_FEWEST_MODES_WITH_GAPS = 2


@dataclass(frozen=True)
class EarlierJpeg:
    offset: tuple[int, int]
    """The row and the column of its first whole block."""
    table: np.ndarray
    """Of its luma."""
    standard: tuple[int, bool] | None
    """libjpeg's quality, if the table is one of its own, and whether the picture has been transposed since."""
    noise: float
    """The deviation of what has been added to its coefficients since."""

    @property
    def quality(self) -> int:
        return self.standard[0] if self.standard else tables.quality_of(self.table)


def is_nearly_lossless(table: np.ndarray) -> bool:
    """With such small steps, the decoded pixels lie near the whole numbers that they came from, until they are changed.

    Butora and Fridrich, "Reverse JPEG compatibility attack", IEEE Trans. Inf. Forensics Secur., 2020.
    """
    return bool(np.square(table.astype(float)).mean() < _FINEST_SAFE)


def in_pixels(pixels: np.ndarray) -> EarlierJpeg | None:
    """Of grey or RGB [height, width, channels]."""
    offset = grid.in_pixels(luma_patches(pixels, (0, 0), grid.WINDOW, _WINDOWS))
    if offset is None:
        return None
    coefficients = dct.forward(luma_patches(pixels, offset, 8, _BLOCKS)).reshape(-1, 64)
    found = _on_grid(offset, coefficients)
    if found is None and _are_whole_numbers(coefficients):
        return EarlierJpeg(offset, np.ones((8, 8), int), (100, False), ROUNDING_NOISE)
    return found


def in_jpeg(jpeg: Jpeg) -> EarlierJpeg | None:
    """A compression that was coarser than the file's own. A finer one leaves too little to go by, for anyone."""
    if not jpeg.has_luma:
        return None
    blocks = jpeg.planes(jpeg.coefficients)[0]
    table = jpeg.components[0].steps
    sample = blocks.reshape(-1, 64)[grid.evenly(blocks.size // 64, _BLOCKS)]
    # The blocks of a tiled picture repeat, and would turn each chance dip of a histogram into a gap.
    if _has_gaps(sample) and _has_gaps(sample[grid.distinct(sample)]):
        evidence = Evidence.of(sample * table.ravel().astype(np.float32), ROUNDING_NOISE, table)
        if found := _explaining(evidence, (0, 0), float(np.median(table[:3, :3])) / 12**0.5, table):
            return found
    shifted = grid.in_jpeg(_decoded_windows(blocks, table, _WINDOWS), table)
    if shifted is None:
        return None
    (row, column), quality = shifted
    on_it = _decoded_windows(blocks, table, _BLOCKS)[:, row : row + 8, column : column + 8]
    found = _on_grid((row, column), dct.forward(on_it).reshape(-1, 64), table)
    is_coarser = found and np.median(found.table[:3, :3] / table[:3, :3]) > grid.COARSER
    if found and is_coarser and (found.standard or quality is None):
        return found
    if quality is None:
        return None
    return EarlierJpeg((row, column), tables.scaled(tables.LUMINANCE, quality), (quality, False), _NOISES[-1])


def _has_gaps(coefficients: np.ndarray) -> bool:
    """Of quantised [blocks, 64]. A mode's larger values are rarer, unless an earlier, coarser step skipped some."""
    values = np.minimum(np.abs(coefficients), 31) + 32 * np.arange(64, dtype=np.int16)
    counts = np.bincount(values.ravel(), minlength=32 * 64).reshape(64, 32)[:, 1:31]
    rarest_below = np.minimum.accumulate(counts, axis=1)[:, :-1]
    above = counts[:, 1:]
    is_gap = (rarest_below < _GAP * above) & (above - rarest_below > 4.5 * np.sqrt(above + rarest_below))
    return bool(is_gap[1:].any(axis=1).sum() >= _FEWEST_MODES_WITH_GAPS)  # the blocks' means may have any histogram


def luma_patches(pixels: np.ndarray, offset: tuple[int, int], side: int, most: int) -> np.ndarray:
    """[patches, side, side] from all over the picture, at `offset` from multiples of 8, without the clipped ones."""
    rows, columns = (
        max((length - start - side) // 8 + 1, 0) for length, start in zip(pixels.shape, offset, strict=False)
    )
    row, column = np.divmod(grid.evenly(rows * columns, most), max(columns, 1))
    tops, lefts = (
        8 * place[:, None] + start + np.arange(side) for place, start in zip((row, column), offset, strict=True)
    )
    patches = pixels[tops[:, :, None], lefts[:, None]]
    white = np.iinfo(pixels.dtype).max
    is_clipped = ((patches == 0) | (patches == white)).any(axis=(1, 2, 3))
    return ycbcr.component(patches[~is_clipped] / np.float32(white / 255), 0)


def _decoded_windows(blocks: np.ndarray, table: np.ndarray, most: int) -> np.ndarray:
    """2 × 2 blocks each."""
    rows, columns = blocks.shape[0] - 1, blocks.shape[1] - 1
    row, column = np.divmod(grid.evenly(rows * columns, most), max(columns, 1))
    fours = blocks[row[:, None, None] + np.arange(2)[:, None], column[:, None, None] + np.arange(2)]
    windows = dct.inverse(fours * table.astype(np.float32)).swapaxes(2, 3).reshape(-1, grid.WINDOW, grid.WINDOW)
    return windows[np.abs(windows).max(axis=(1, 2), initial=0) < 127]


def _on_grid(offset: tuple[int, int], coefficients: np.ndarray, later: np.ndarray | None = None) -> EarlierJpeg | None:
    lowest = coefficients * (np.add(*np.mgrid[:8, :8]).ravel() <= 3)
    noise = max(_NOISES, key=lambda noise: Evidence.of(lowest, noise).strength)
    return _explaining(Evidence.of(coefficients, noise), offset, noise, later)


def _explaining(
    evidence: Evidence, offset: tuple[int, int], noise: float, later: np.ndarray | None
) -> EarlierJpeg | None:
    if evidence.is_known[1:].sum() < _FEWEST_KNOWN_MODES:
        return None
    if standard := evidence.standard_quality(tables.LUMINANCE):
        quality, is_transposed = standard
        table = tables.scaled(tables.LUMINANCE.T if is_transposed else tables.LUMINANCE, quality)
    else:
        table = evidence.table(tables.LUMINANCE, tables.LUMINANCE)
        if later is not None:  # where the later step was the coarser, the earlier one is lost
            table = np.maximum(table, np.minimum(later, 255))
    return EarlierJpeg(offset, table, standard, noise)


def _are_whole_numbers(coefficients: np.ndarray) -> bool:
    counted = coefficients[np.abs(coefficients) > 1.5]
    return len(counted) > 0 and np.cos(2 * np.pi * counted).mean() > 0.1
