"""Take the tiled marks out of a picture. Anyone can: it needs no key."""

from functools import partial

import numpy as np

from stegra.errors import ImageError
from stegra.imaging.cover import Cover, CoverOptions, open_cover
from stegra.schemes.robust import canvas, planes
from stegra.schemes.robust.tiled import demodulation, finding, frame, placement, tile
from stegra.schemes.robust.tiled.finding import Mark
from stegra.schemes.robust.tiled.masking import Mask
from stegra.schemes.robust.tiled.whitening import Whitening

_PASSES = 6
_ROUNDS = 3
_REACH = 24  # cells, over which the pattern's strength is measured


def erased(cover: Cover) -> Cover:
    """Until no mark is found, which is far below where one can be read."""
    for _ in range(_PASSES):
        luma = planes.luma_of(cover.file.data)
        mark = next(finding.marks(luma), None)
        if mark is None:
            return cover
        surface = canvas.of_fine_steps(cover)
        size = planes.size_of(luma)
        change = partial(planes.enlarged_rows, -_estimate(mark, size), size)
        data = surface.carrier.write(surface.changed(change, canvas.at_random))
        cover = open_cover(data, CoverOptions(keep_location=True))
    raise ImageError("the cover's robust message could not be erased", "start from the original photo")


def _estimate(mark: Mark, size: planes.Size) -> np.ndarray:
    """What the mark added to an image of `size`, as a smaller plane."""
    cells, within_picture = placement.rectified(mark.picture, mark.placement)
    sealed = demodulation.frame_of(mark)
    found = np.zeros_like(cells)
    amplitudes = Mask(cells).amplitudes(1, 1)
    for _ in range(_ROUNDS):
        whitening = Whitening(cells - found)
        received = tile.symbols_in(whitening(cells))
        likely = np.tanh(demodulation.llrs(received) / 2)
        pattern = tile.pattern(tile.symbols_of(frame.encoded(sealed)) if sealed else likely, cells.shape)
        response = planes.local_mean(whitening(amplitudes * pattern) * pattern, _REACH)
        left = planes.local_mean(whitening.residual * pattern, _REACH)
        found += amplitudes * pattern * left / (np.maximum(response, 0) + 0.02 * response.mean() + 1e-9)
    within_image = mark.origin @ within_picture
    smaller = placement.oversampled_size(size, within_image)
    return placement.warped(found, np.linalg.inv(within_image) @ placement.stretch(smaller, size), smaller)
