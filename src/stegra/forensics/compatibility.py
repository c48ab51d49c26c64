"""Blocks that no JPEG compressor or decoder could have made."""

import numpy as np

from stegra.forensics import compression, grid
from stegra.forensics.compression import EarlierJpeg
from stegra.imaging import dct
from stegra.imaging.formats.jpeg import Jpeg

_BLOCKS = 20_000
_EXPECTED_COHERENCE = np.exp(-2 * np.pi**2 / 12)
_FITS, _NEARLY_FITS = 0.135, 1.0  # mean squared errors of a block; rounding alone gives a twelfth


def has_changed_at_quality_100(jpeg: Jpeg) -> bool:
    """Decoded without rounding, an untouched block lies about whole numbers with a variance of a twelfth.

    The mean of cos(2π · pixel) is then 0.19, and a changed block's is near 0. A picture whose mean is 0 throughout may
    have been compressed from finer pixels, so only a mixture counts.
    """
    if jpeg.components[0].steps.max() > 1:
        return False
    blocks = jpeg.planes(jpeg.coefficients)[0][:-1, :-1].reshape(-1, 8, 8)
    blocks = blocks[grid.evenly(len(blocks), _BLOCKS)]
    busy = blocks[np.count_nonzero(blocks, axis=(1, 2)) > 20]
    if len(busy) < 100:
        return False
    coherence = np.cos(2 * np.pi * dct.inverse(busy)).mean()
    margin = 5 / np.sqrt(2 * busy.size)
    return bool(margin < coherence < 0.85 * _EXPECTED_COHERENCE - margin)


def has_changed_since(pixels: np.ndarray, earlier: EarlierJpeg) -> bool:
    """Some blocks fit the old quantisation, and others miss it by about one level: too little for an edit.

    Fridrich, Goljan and Du, "Steganalysis based on JPEG compatibility", Proc. SPIE 4518, 2001.
    """
    if not earlier.standard or earlier.quality > 95:  # the table must be certain, and its steps above the noise
        return False
    coefficients = dct.forward(compression.luma_patches(pixels, earlier.offset, 8, _BLOCKS))
    errors = np.square(coefficients - earlier.table * np.rint(coefficients / earlier.table)).mean(axis=(1, 2))
    near_misses = np.count_nonzero((errors > _FITS) & (errors < _NEARLY_FITS))
    return bool(near_misses > max(0.03 * len(errors), 10) and np.mean(errors <= _FITS) > 0.1)
