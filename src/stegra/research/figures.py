"""Figures, as the bytes of PNG files."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stegra.imaging.metrics import amplified_difference

Rows = Sequence[Mapping[str, float]]


def grid(count: int, across: int, size: tuple[float, float] = (3.6, 2.9)) -> tuple[Figure, list[Axes]]:
    across = min(across, count)
    down = -(-count // across)
    figure = Figure((size[0] * across, size[1] * down), layout="constrained")
    return figure, [figure.add_subplot(down, across, index + 1) for index in range(count)]


def png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=110, metadata={"Software": None})
    return file.getvalue()


def plain(text: str) -> str:
    """Keeps Matplotlib from reading a name as mathematics."""
    return text.encode(errors="replace").decode().replace("$", r"\$")


def show(
    axes: Axes, image: np.ndarray, title: str, colours: str = "gray", limits: tuple[float, float] = (0, 255)
) -> None:
    """An image [height, width] or [height, width, 1 or 3]. A large one is thinned first."""
    thinned = image[:: -(-len(image) // 1200), :: -(-len(image) // 1200)]
    if thinned.ndim == 3:
        thinned = thinned[..., 0] if thinned.shape[2] == 1 else thinned.astype(np.uint8)
    axes.imshow(thinned, cmap=colours, vmin=limits[0], vmax=limits[1])
    axes.set_title(plain(title), fontsize=10)
    axes.set_axis_off()


def show_difference(axes: Axes, a: np.ndarray, b: np.ndarray, title: str = "difference") -> None:
    amplified, gain = amplified_difference(a, b)
    show(axes, amplified, f"{title} × {gain}")


def comparison(a: np.ndarray, b: np.ndarray, names: tuple[str, str]) -> bytes:
    figure, axes = grid(6, 3)
    show(axes[0], a, names[0])
    show(axes[1], b, names[1])
    show_difference(axes[2], a, b)
    for panel, image in ((axes[3], a), (axes[4], b)):
        colours = ("tab:red", "tab:green", "tab:blue") if image.shape[2] == 3 else ("black",)
        for channel, colour in zip(image.transpose(2, 0, 1), colours, strict=True):
            panel.stairs(np.bincount(channel.astype(np.uint8).ravel(), minlength=256), color=colour)
        panel.set(xlabel="value", ylabel="samples")
    counts = np.bincount((np.rint(np.subtract(b, a, dtype=np.float32)) + 255).astype(np.int16).ravel())
    axes[5].bar(np.flatnonzero(counts) - 255, counts[counts > 0], log=True)
    axes[5].set(xlabel="difference", ylabel="samples")
    return png(figure)


def curves(runs: Mapping[str, Rows], names: Sequence[str] = ()) -> bytes:
    """A panel for each logged quantity, with a line for each run."""
    names = names or list(
        dict.fromkeys(name for rows in runs.values() for row in rows for name in row if name != "step")
    )
    figure, axes = grid(len(names), 2 if len(names) == 4 else 3)
    for panel, name in zip(axes, names, strict=True):
        for label, rows in runs.items():
            points = [(row["step"], row[name]) for row in rows if name in row]
            panel.plot(*np.reshape(points, (-1, 2)).T, label=plain(label), linewidth=1)
        panel.set(xlabel="step", title=name.replace("_", " "))
    if len(runs) > 1:
        axes[0].legend(fontsize=8)
    return png(figure)


def against(rows: Sequence[Mapping[str, Any]], across: str, headings: Mapping[str, str]) -> bytes:
    """A panel for each of the named columns, with a line for each method, and its interval if it has one."""
    names = [name for name in headings if any(name in row for row in rows)]
    figure, axes = grid(len(names), 4 if len(names) == 4 else 3)
    for panel, name in zip(axes, names, strict=True):
        for method in dict.fromkeys(row["method"] for row in rows):
            points = [
                [row[across], *(row.get(name + end, row[name]) for end in ("", "_low", "_high"))]
                for row in rows
                if row["method"] == method and np.isfinite(row.get(name, np.inf))
            ]
            x, y, low, high = np.reshape(sorted(points), (-1, 4)).T
            panel.errorbar(
                x, y, np.abs([y - low, high - y]), marker="o", markersize=3, linewidth=1, label=plain(method)
            )
        panel.set(xlabel=across, title=plain(headings[name]))
    axes[0].legend(fontsize=8)
    return png(figure)


def changes(pairs: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> bytes:
    """The first cover, and each named pair's difference."""
    figure, axes = grid(1 + len(pairs), 4, (3, 3))
    show(axes[0], next(iter(pairs.values()))[0], "cover")
    for panel, (name, pair) in zip(axes[1:], pairs.items(), strict=True):
        show_difference(panel, *pair, name)
    return png(figure)
