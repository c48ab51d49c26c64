"""Pictures whose samples obey a rule that any change breaks: few colours, skipped levels, or repeated pixels."""

import numpy as np

from stegra.forensics.grid import evenly

_SAMPLE = 1 << 16  # pixels
_COMMON = 12  # times that a colour must be seen before its missing neighbours mean anything
_ISOLATED_SHARE = 0.3
_FEWEST_GAPS = 3
_GAP_SHARE = 0.02


def busy_pixels(pixels: np.ndarray) -> np.ndarray:
    """[pixels, channels] from all over the picture, without those in flat areas, which no change goes to."""
    height, width = pixels.shape[:2]
    row, column = np.divmod(evenly((height - 1) * (width - 1), _SAMPLE), max(width - 1, 1))
    here = pixels[row, column]
    differs = (here != pixels[row + 1, column]).any(axis=1) | (here != pixels[row, column + 1]).any(axis=1)
    return here[differs].astype(np.int64)


def has_few_colours(busy: np.ndarray) -> bool:
    """As after a palette, or in a drawing: common colours lack the shades a level brighter and darker."""
    if busy.shape[1] == 1 or not len(busy):
        return False
    places = 1 << 15 * np.arange(busy.shape[1])
    colours, counts = np.unique(busy @ places, return_counts=True)
    common = counts >= min(_COMMON, max(len(busy) // 1000, 3))
    brighter = places.sum()
    has_neighbour = np.isin(colours[common, None] + [brighter, -brighter], colours).any(axis=1)
    return bool(counts[common][~has_neighbour].sum() > _ISOLATED_SHARE * len(busy))


def skips_levels(busy: np.ndarray) -> bool:
    """As after stretching the contrast, or storing fewer bits in more: a change would fill levels that are empty."""
    for channel in busy.T:
        counts = np.bincount(channel, minlength=3)
        beside_gap = (counts[1:-1] >= _COMMON) & ((counts[:-2] == 0) | (counts[2:] == 0))
        # In 16 bits a few levels are common by chance, among many that are empty.
        is_a_rule = beside_gap.sum() >= 2 * _FEWEST_GAPS and counts[1:-1][beside_gap].sum() > _GAP_SHARE * len(channel)
        if is_a_rule or _has_constant_low_bits(channel):
            return True
    return False


def repeats_pixels(pixels: np.ndarray) -> bool:
    """As after enlarging without interpolation: busy rows or columns equal the ones before them."""
    for lines in (pixels, pixels.swapaxes(0, 1)):
        sample = lines[:, evenly(lines.shape[1], 128)]
        is_busy = (sample[1:, 1:] != sample[1:, :-1]).any(axis=2).mean(axis=1) > 0.5 if sample.shape[1] > 1 else False
        repeats = (sample[1:] == sample[:-1]).all(axis=(1, 2)) & is_busy
        if repeats.sum() >= max(0.05 * len(lines), 4):
            return True
    return False


def _has_constant_low_bits(channel: np.ndarray) -> bool:
    return len(np.unique(channel)) > 32 and len(np.unique(channel & 1)) == 1
