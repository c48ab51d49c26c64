"""Take a picture back to the JPEG that it once was: its grid, its chroma subsampling and its tables."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from PIL import Image

from stegra.forensics import grid
from stegra.forensics.compression import EarlierJpeg
from stegra.forensics.quantisation import Evidence
from stegra.imaging import conversion, dct, ycbcr
from stegra.imaging.formats.jpeg import tables

_PROBE = 1024  # pixels a side, on which the chroma's subsampling is found
_CHROMA_MODES = [0, 1, 8, 2, 9, 16, 3, 24]
_CONVINCING = 3.4
_CHROMA_NOISE = 0.6


@dataclass(frozen=True)
class Restored:
    top: int
    left: int
    """What is cropped off, so that the old grid starts in the corner."""
    image: Image.Image
    """L or YCbCr, such that libjpeg finds the old coefficients in it."""
    options: dict[str, Any]
    """For Pillow's JPEG writer."""


@dataclass(frozen=True)
class _Chroma:
    """One guess at how the chroma was stored."""

    factors: tuple[int, int]
    start: tuple[int, int]

    def plane(self, pixels: np.ndarray, index: int) -> np.ndarray:
        """At the resolution at which it was stored."""
        plane = ycbcr.component(pixels[self.start[0] :, self.start[1] :], index)
        for axis in (axis for axis in (0, 1) if self.factors[axis] == 2):
            rows = np.moveaxis(plane, axis, 0)
            padded = np.pad(rows, ((1, 1 + len(rows) % 2), (0, 0)), "edge")
            inner = (padded[1:-1:2] + padded[2::2]) / 2
            outer = (padded[:-2:2] + padded[3::2]) / 2
            # libjpeg's "fancy" upsampling weighs the two nearest samples by ¾ and ¼. This undoes that exactly.
            plane = np.moveaxis(1.5 * inner - 0.5 * outer, 0, axis)
        return plane

    def coefficients(self, pixels: np.ndarray) -> np.ndarray:
        """[blocks of both components, 64]"""
        return np.concatenate(
            [dct.forward(dct.to_blocks(self.plane(pixels, index))).reshape(-1, 64) for index in (1, 2)]
        )


def restored(pixels: np.ndarray, earlier: EarlierJpeg) -> Restored:
    """Of uint8 grey or RGB [height, width, channels]."""
    luma_table = earlier.table.ravel().tolist()
    if pixels.shape[2] == 1:
        top, left = earlier.offset
        return Restored(top, left, Image.fromarray(pixels[top:, left:, 0]), {"qtables": [luma_table]})
    probe = _most_colourful_part(pixels)
    chroma = _likeliest_chroma(probe, earlier.offset)
    top, left = chroma.start
    luma = ycbcr.component(pixels[top:, left:], 0)
    planes = [_in_bytes(luma)]
    for index in (1, 2):
        stored = _in_bytes(chroma.plane(pixels, index))
        repeated = stored.repeat(chroma.factors[0], axis=0).repeat(chroma.factors[1], axis=1)
        planes.append(repeated[: len(luma), : luma.shape[1]])
    options = {
        "qtables": [luma_table, _chroma_table(chroma.coefficients(probe), earlier).ravel().tolist()],
        "subsampling": conversion.SUBSAMPLING.get(chroma.factors, 2),
    }
    return Restored(top, left, Image.merge("YCbCr", [Image.fromarray(plane) for plane in planes]), options)


def _likeliest_chroma(pixels: np.ndarray, offset: tuple[int, int]) -> _Chroma:
    """The right subsampling puts the coefficients on multiples of a step, and the right grid makes the most zeros."""
    count = 2 * max(pixels.shape[0] // 16 - 1, 1) * max(pixels.shape[1] // 16 - 1, 1)  # as many for every guess
    scores = {}
    for factors in ((2, 2), (1, 2), (2, 1), (1, 1)):
        # Subsampled chroma has blocks of 16 pixels, which start at either of two luma blocks.
        starts = product(*(range(first, 8 * factor, 8) for first, factor in zip(offset, factors, strict=True)))
        guesses = [_Chroma(factors, (top, left)) for top, left in starts if min(pixels.shape[:2]) >= 32]
        spectra = {guess: guess.coefficients(pixels) for guess in guesses}
        if spectra:
            best = guesses[int(np.argmin([np.log1p(np.abs(spectra[guess][:, 1:])).mean() for guess in guesses]))]
            sample = spectra[best][grid.evenly(len(spectra[best]), count)]
            scores[best] = grid.on_multiples(sample[:, _CHROMA_MODES][None])[0]
    if max(scores.values(), default=0) < _CONVINCING:
        return _Chroma((2, 2), offset)
    return max(scores, key=scores.__getitem__)


def _chroma_table(coefficients: np.ndarray, earlier: EarlierJpeg) -> np.ndarray:
    usual = tables.scaled(tables.CHROMINANCE, earlier.quality)
    if earlier.standard:
        return usual
    return Evidence.of(coefficients, max(_CHROMA_NOISE, earlier.noise)).table(tables.CHROMINANCE, usual)


def _most_colourful_part(pixels: np.ndarray) -> np.ndarray:
    """It starts at multiples of 16, so that the grids lie in it as in the whole."""
    tops, lefts = (range(0, max(length - _PROBE // 2, 1), _PROBE) for length in pixels.shape[:2])
    parts = [pixels[top : top + _PROBE, left : left + _PROBE] for top, left in product(tops, lefts)]
    return max(parts, key=lambda part: np.abs(np.diff(ycbcr.component(part[::8, ::8], 1))).sum())


def _in_bytes(plane: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(plane + 128), 0, 255).astype(np.uint8)
