"""A JPEG file as its quantised coefficients. Writing it back keeps every byte that does not depend on them."""

from collections import defaultdict

import numpy as np

from stegra.imaging.formats.jpeg import edits
from stegra.imaging.formats.jpeg.decode import Walk, decode
from stegra.imaging.formats.jpeg.encode import tokenise
from stegra.imaging.formats.jpeg.huffman import Table, optimal
from stegra.imaging.formats.jpeg.structure import Scan, damaged, parse
from stegra.support.threads import parallel_map


class Jpeg:
    format = "jpeg"

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.precover: np.ndarray | None = None
        """The pixels [height, width, channels] that the file was compressed from, if it was compressed here."""
        self.optimises = False
        """Whether `write` fits the Huffman tables to the coefficients, whatever the file's own were."""
        self.structure = structure = parse(data)
        self.components = structure.components
        self.size = (structure.width, structure.height)
        self._shown = sum(component.rows * component.columns for component in self.components)
        if self._shown > 8 * sum(scan.end - scan.start for scan in structure.scans):  # a block takes at least a bit
            raise damaged(f"it is too short for the {structure.width:,} × {structure.height:,} pixels that it claims")
        self._grids = self._number_blocks()
        self._store = np.zeros((sum(grid.size for grid in self._grids), 64), np.int16)
        self._habits = [decode(data, scan, self._walk(scan), self._store) for scan in structure.scans]

    @property
    def coefficients(self) -> np.ndarray:
        """int16 [blocks × 64]: component by component, the blocks that show row by row, each block row by row."""
        return self._store[: self._shown].ravel()

    @property
    def has_luma(self) -> bool:
        """Whether it is grey or YCbCr, and not RGB or CMYK."""
        if len(self.components) != 3:
            return len(self.components) == 1
        adobe = next((one.body for one in self.structure.segments if one.body.startswith(b"Adobe")), b"")
        return adobe[11:12] != b"\0" and self.components[0].name != ord("R")

    def planes(self, flat: np.ndarray) -> list[np.ndarray]:
        """Views [rows, columns, 8, 8], one a component, of an array that is laid out as `coefficients`."""
        ends = np.cumsum([64 * component.rows * component.columns for component in self.components])
        parts = zip(np.split(flat, ends[:-1]), self.components, strict=True)
        return [part.reshape(component.rows, component.columns, 8, 8) for part, component in parts]

    def is_padded(self, component: int) -> bool:
        """Whether blocks that do not show follow this component's last row or column."""
        return self._grids[component].size > self.components[component].rows * self.components[component].columns

    def has_partial_blocks(self, index: int) -> tuple[bool, bool]:
        """Whether this component's last row of blocks reaches past the picture, and whether its last column does."""
        component = self.components[index]
        height = -(-self.structure.height * component.down // max(one.down for one in self.components))
        width = -(-self.structure.width * component.across // max(one.across for one in self.components))
        return height % 8 != 0, width % 8 != 0

    def write(self, coefficients: np.ndarray) -> bytes:
        store = np.concatenate([coefficients.reshape(-1, 64), self._store[self._shown :]])
        nonzero = int(np.count_nonzero(store))
        scans = self.structure.scans
        tokens = parallel_map(lambda scan: tokenise(scan, self._walk(scan), store, nonzero), scans)
        frequencies: dict[Table, np.ndarray] = defaultdict(lambda: np.zeros((2, 256), np.int64))
        for scan, habits, listed in zip(scans, self._habits, tokens, strict=True):
            for slot, table in scan.tables.items():
                frequencies[table] += habits.frequencies[slot], listed.frequencies[slot]
        refitted = {
            table: optimal(table.name, after) if self.optimises else table.refitted(before, after)
            for table, (before, after) in frequencies.items()
        }
        changes = [
            edits.Edit(
                scan.start,
                scan.end,
                listed.pack({slot: refitted[table] for slot, table in scan.tables.items()}, habits),
            )
            for scan, habits, listed in zip(scans, self._habits, tokens, strict=True)
        ]
        for segment, tables in self.structure.tables.items():
            changes.append(edits.with_body(segment, b"".join(bytes(refitted.get(table, table)) for table in tables)))
        return edits.applied(self.data, self.structure.segments, changes)

    def notes(self) -> tuple[str, ...]:
        """What `write` has had to change besides the coefficients: nothing."""
        return ()

    def _number_blocks(self) -> list[np.ndarray]:
        """Each component's blocks as rows of the store: those that show come first, the padding after them."""
        unit_rows = -(-self.structure.height // (8 * max(component.down for component in self.components)))
        unit_columns = -(-self.structure.width // (8 * max(component.across for component in self.components)))
        grids = []
        shown, padding = 0, self._shown
        for component in self.components:
            rows, columns = component.rows, component.columns
            padded = (unit_rows * component.down, unit_columns * component.across)
            grid = np.full(padded if len(self.components) > 1 else (rows, columns), -1, np.int32)
            grid[:rows, :columns] = np.arange(shown, shown + rows * columns).reshape(rows, columns)
            grid[grid < 0] = np.arange(padding, padding + grid.size - rows * columns)
            shown += rows * columns
            padding += grid.size - rows * columns
            grids.append(grid)
        return grids

    def _walk(self, scan: Scan) -> Walk:
        members = []
        for index in scan.components:
            component, grid = self.components[index], self._grids[index]
            if len(scan.components) == 1:
                members.append(grid[: component.rows, : component.columns].reshape(-1, 1))
            else:
                units = grid.reshape(len(grid) // component.down, component.down, -1, component.across)
                members.append(units.swapaxes(1, 2).reshape(-1, component.down * component.across))
        slots = np.repeat(2 * np.arange(len(members)), [member.shape[1] for member in members])
        return Walk(np.ascontiguousarray(np.hstack(members)), slots, scan.restart_interval or len(members[0]))
