"""The block DCT of a lossless image: the cell of width Δ that each middle-band coefficient lies in."""

from collections.abc import Sequence

import numpy as np

from stegra.carriers.base import BlockCarrier, Domain, Spectra, UnreachableError
from stegra.carriers.pixels import Pixels
from stegra.coding.probabilities import Costs
from stegra.imaging import dct
from stegra.imaging.planes import Plane
from stegra.support.compiling import kernel
from stegra.support.threads import parallel_map

BAND = len(dct.MIDDLE_BAND)
_ONE = 4096  # fixed point; 8-bit sums stay under 2²⁴, so float32 holds them exactly
_CELL = 6144  # Δ = 1.5
_BASIS = np.rint(_ONE * np.kron(dct.BASIS, dct.BASIS)[dct.MIDDLE_BAND]).astype(np.float32)
_MOVES = np.hstack([_BASIS, -_BASIS])  # what raising, then lowering, each pixel does to each coefficient
_CROSSING = 0.7  # of a cell: half to reach its edge, and a margin
_BATCH = 4096  # blocks
_MOST_MOVES = 4000
_LONGEST_MOVE = _ONE // 4
_PRICE = 0.075 * _CELL**2


class BlockDct(BlockCarrier):
    domain = Domain.BLOCK_DCT
    low, high = -(1 << 30), 1 << 30
    unit = Pixels.unit
    flat_share = Pixels.flat_share

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels
        self.file = pixels.file
        self.blocks = np.ascontiguousarray(np.moveaxis(dct.to_blocks(pixels.planes), -1, 0))
        """[channels, rows, columns, 8, 8]"""
        rows = self.blocks.reshape(-1, 64)
        self.numbers = np.empty(len(rows) * BAND, np.int16 if pixels.high == 255 else np.int32)

        def fill(start: int) -> None:
            cells = (_transform(rows[start : start + _BATCH]) + _CELL // 2) // _CELL
            self.numbers.reshape(-1, BAND)[start : start + _BATCH] = cells

        parallel_map(fill, range(0, len(rows), _BATCH))

    @property
    def changes_channels_apart(self) -> bool:
        return self.pixels.changes_channels_apart

    def units(self) -> int:
        return Pixels(self.pixels.file).units()  # not self.pixels, which would keep its large cost map

    def nominal_units(self) -> int:
        return self.pixels.nominal_units()

    def wet(self) -> np.ndarray:
        pixels = self.pixels.wet_pixels()
        if pixels is None:
            return np.empty(0, np.intp)
        return np.flatnonzero(np.tile(dct.to_blocks(pixels).any(axis=(2, 3)).ravel(), len(self.blocks)).repeat(BAND))

    def decoded(self, numbers: np.ndarray) -> list[list[Plane]]:
        return self.pixels.decoded(self.realise(numbers))

    def block_channels(self) -> list[tuple[np.ndarray, Spectra]]:
        return [(blocks, lambda rows: dct.forward(rows.astype(np.float32) - 128)) for blocks in self.blocks]

    def opponent_colours(self, channels: Sequence[np.ndarray]) -> tuple[np.ndarray, Sequence[np.ndarray]]:
        if len(channels) < 3:
            return channels[0], []
        red, green, blue = channels[:3]
        return np.mean(channels, axis=0), [red - green, blue - (red + green) / 2]

    def block_capacities(self) -> np.ndarray:
        capacities = np.full(len(self.numbers) // BAND, BAND)
        capacities[self.wet()[::BAND] // BAND] = 0
        capacities[self._pinned()] = 0
        return capacities

    def _pinned(self) -> np.ndarray:
        """The blocks that are much clipped, and at both ends of the range. Some of their cells cannot be reached."""
        rows = self.blocks.reshape(-1, 64)
        high = self.pixels.high
        bright = np.flatnonzero((rows == high).any(axis=1))
        black, white = ((rows[bright] == end).sum(axis=1) for end in (0, high))
        return bright[(black > 0) & (black + white >= 20)]

    def raster(self) -> np.ndarray:
        return np.ones(len(self.numbers), bool)

    def block_costs(self, chosen: np.ndarray) -> Costs:
        """In the chosen blocks, the squared way into the next cell up and down. Every other block is forbidden.

        A large coefficient is cheaper. That costs half a dB, and leaves the histograms near zero as they were.
        """
        up, down = np.full((2, len(self.numbers) // BAND, BAND), np.inf, np.float32)
        cells = self.numbers.reshape(-1, BAND)[chosen].astype(np.int32)
        offset = (_transform(self.blocks.reshape(-1, 64)[chosen]) - _CELL * cells).astype(np.float32) / _CELL
        scale = (np.abs(cells).astype(np.float32) + 2) ** -0.7
        up[chosen], down[chosen] = scale * np.square(_CROSSING - offset), scale * np.square(_CROSSING + offset)
        return self.costs(up, down)

    def realise(self, numbers: np.ndarray) -> np.ndarray:
        """Planes [height, width, channels] that have these numbers, and lie near the cover's."""
        cells = numbers.reshape(-1, BAND)
        rows = self.blocks.reshape(-1, 64)
        planes = self.pixels.planes.copy()
        changed = np.flatnonzero((cells != self.numbers.reshape(-1, BAND)).any(axis=1))

        def settle(start: int) -> None:
            batch = changed[start : start + _BATCH]
            offsets = (_transform(rows[batch]) - _CELL * cells[batch].astype(np.int32)).astype(np.float32)
            moved = rows[batch].astype(np.int32)
            if not _search(moved, offsets, self.pixels.high, _MOVES, np.empty((3, 128), np.float32)):
                raise UnreachableError
            channel, row, column = np.unravel_index(batch, self.blocks.shape[:3])
            dct.to_blocks(planes)[row, column, :, :, channel] = moved.reshape(-1, 8, 8)

        parallel_map(settle, range(0, len(changed), _BATCH))
        return planes

    def write(self, numbers: np.ndarray) -> bytes:
        return self.pixels.write(self.realise(numbers))


def _transform(rows: np.ndarray) -> np.ndarray:
    """Exact: [blocks, 64] -> int32 [blocks, BAND]."""
    exact = np.float32 if rows.dtype == np.uint8 else np.float64
    return (rows.astype(exact) @ _BASIS.T.astype(exact)).astype(np.int32)


@kernel
def _search(blocks: np.ndarray, offsets: np.ndarray, high: int, moves: np.ndarray, scratch: np.ndarray) -> bool:
    """Move one pixel by ±1 at a time, until every coefficient's offset from its cell's centre is within the cell.

    The move taken is the one that leaves the least excess, with a price on each pixel's squared change. A move may not
    be undone at once. As the search goes on, the price falls, the bar lasts longer and the cells aimed at narrow, so
    that it climbs out of local minima.
    """
    excess, barred_until, added_error = scratch[0], scratch[1], scratch[2]
    for block in range(len(blocks)):
        pixels, offset, price = blocks[block], offsets[block], np.float32(_PRICE)
        barred_until[:], added_error[:] = 0, 1
        for turn in range(_MOST_MOVES + 1):
            farthest = np.float32(0)
            for c in range(len(offset)):
                farthest = max(farthest, abs(offset[c]))
            if farthest < _CELL // 2:
                break
            if turn == _MOST_MOVES:
                return False
            reach, price = np.float32(_CELL * max(0.45 - 0.001 * turn, 0.2)), price * np.float32(0.99)
            for move in range(128):
                excess[move] = price * added_error[move]
            for c in range(len(offset)):
                here = offset[c]
                if abs(here) + _LONGEST_MOVE > reach:
                    for move in range(128):
                        over = max(abs(here + moves[c, move]) - reach, np.float32(0))
                        excess[move] += over * (over + np.float32(0.3 * _CELL))
            best, least = 0, np.float32(np.inf)
            for move in range(128):
                if excess[move] < least and barred_until[move] <= turn and pixels[move & 63] != high * (move < 64):
                    best, least = move, excess[move]
            pixels[best & 63] += 1 if best < 64 else -1
            added_error[best] += 2
            added_error[best ^ 64] -= 2
            barred_until[best ^ 64] = turn + 2 + turn % min(3 + turn // 16, 11)
            for c in range(len(offset)):
                offset[c] += moves[c, best]
    return True
