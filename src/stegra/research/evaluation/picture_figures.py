"""The figures of the report on pictures. Three are those of the StegOT paper."""

import numpy as np

from stegra.imaging.metrics import LUMA
from stegra.research import figures
from stegra.research.evaluation import published
from stegra.research.evaluation.findings import Example
from stegra.research.evaluation.picture_trials import EDITED, RECOVERED, WRONG_KEY
from stegra.research.evaluation.summaries import Row

_SIDES = (("cover", "stego"), ("secret", "recovered"))
_CURVES = ("stego_psnr", "secret_psnr", "stego_ssim", "secret_ssim")


def of_examples(examples: list[Example]) -> dict[str, bytes]:
    """By their captions."""
    drawn = {}
    for example in examples:
        drawn[f"The first pair, by {example.method}"] = _pair(example.arrays)
        drawn[f"Its grey histograms, by {example.method} (the paper's Fig. 5)"] = _histograms(example.arrays)
        if any(name.startswith(EDITED) for name in example.arrays):
            drawn[f"Its recovery from damage, by {example.method} (the paper's Fig. 6)"] = _damage(example.arrays)
        if "latent before" in example.arrays:
            drawn[f"The latent of {example.method}, before and after transport"] = _latents(example.arrays)
    if curves := {example.method: example.curves for example in examples if example.curves}:
        names = [name for name in _CURVES if any(name in rows[0] for rows in curves.values())]
        drawn["Training curves (the paper's Fig. 4)"] = figures.curves(curves, names)
    return drawn


def trade_off(summary: list[Row]) -> bytes:
    sets = list(dict.fromkeys(row["set"] for row in summary))
    figure, axes = figures.grid(len(sets), 3, (4.2, 3.8))
    for panel, name in zip(axes, sets, strict=True):
        points = {row["method"]: (row["stego_psnr_y"], row["secret_psnr_y"]) for row in summary if row["set"] == name}
        if curve := sorted(
            point for method, point in points.items() if method.startswith("coded") and np.isfinite(point[1])
        ):
            panel.plot(*np.transpose(curve), marker="o", markersize=4, label="coded")
        for method, point in points.items():
            if not method.startswith("coded"):
                panel.plot(*point, "s", markersize=4, label=figures.plain(method))
        papers = [row for row in published.STEGOT_PAPER if row["method"] in ("HiNet", "StegFormer", "StegOT")]
        for row in [row for row in papers if row["images"].lower() == name.lower()] or papers[:3]:
            panel.plot(
                float(row["stego Y PSNR"]),
                float(row["secret Y PSNR"]),
                "x",
                label=f"{row['method']} on {row['images']}, as published",
            )
        panel.set(title=figures.plain(name), xlabel="stego Y PSNR", ylabel="secret Y PSNR")
        panel.legend(fontsize=7)
    return figures.png(figure)


def _pair(arrays: dict[str, np.ndarray]) -> bytes:
    has_wrong_key = RECOVERED + WRONG_KEY in arrays
    figure, axes = figures.grid(7 if has_wrong_key else 6, 7, (2.4, 2.6))
    for panels, (before, after) in zip((axes[:3], axes[3:]), _SIDES, strict=True):
        figures.show(panels[0], arrays[before], before)
        figures.show(panels[1], arrays[after], after)
        figures.show_difference(panels[2], arrays[before], arrays[after])
    if has_wrong_key:
        figures.show(axes[6], arrays[RECOVERED + WRONG_KEY], "with a wrong key")
    return figures.png(figure)


def _histograms(arrays: dict[str, np.ndarray]) -> bytes:
    figure, axes = figures.grid(2, 2, (5, 2.9))
    for panel, (before, after) in zip(axes, _SIDES, strict=True):
        panel.stairs(_grey_counts(arrays[before]), fill=True, alpha=0.4, label=before)
        panel.stairs(_grey_counts(arrays[after]), label=after)
        panel.set(xlabel="grey level", ylabel="pixels")
        panel.legend(fontsize=8)
    return figures.png(figure)


def _grey_counts(image: np.ndarray) -> np.ndarray:
    grey = image @ (LUMA / LUMA.sum()) if image.shape[2] == 3 else image
    return np.bincount(np.rint(grey).astype(np.uint8).ravel(), minlength=256)


def _damage(arrays: dict[str, np.ndarray]) -> bytes:
    """Each edited stego image, above what `reveal` gets out of it."""
    harms = [name.removeprefix(EDITED) for name in arrays if name.startswith(EDITED)]
    figure, axes = figures.grid(2 * len(harms), len(harms), (2.8, 3))
    for harm, above, below in zip(harms, axes, axes[len(harms) :], strict=False):
        figures.show(above, arrays[EDITED + harm], f"after {harm}")
        if RECOVERED + harm in arrays:
            figures.show(below, arrays[RECOVERED + harm], "recovered")
        else:
            figures.show(below, np.full_like(arrays["secret"], 255), "nothing is found")
    return figures.png(figure)


def _latents(arrays: dict[str, np.ndarray]) -> bytes:
    figure, axes = figures.grid(2, 2)
    for panel, name in zip(axes, ("latent before", "latent after"), strict=True):
        panel.hist(arrays[name].ravel(), 40, density=True)
        panel.set(title=f"{name} transport")
    normal = np.linspace(-4, 4)
    axes[1].plot(normal, np.exp(-(normal**2) / 2) / np.sqrt(2 * np.pi), label="Gaussian noise")
    axes[1].legend(fontsize=8)
    return figures.png(figure)
