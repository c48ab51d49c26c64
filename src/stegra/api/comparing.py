"""compare"""

from dataclasses import asdict, dataclass

import numpy as np

from stegra.imaging import comparison, metrics, view
from stegra.imaging.source import ImageSource, file_bytes
from stegra.support import extras
from stegra.support.threads import parallel_map


@dataclass(frozen=True)
class Comparison(metrics.Errors):
    """PSNR in dB over RGB and over studio-range Y, errors on 0–255, SSIM, and LPIPS if it was asked for."""

    ssim: float
    lpips: float | None

    def figures(self) -> dict[str, float]:
        """Those that were measured."""
        return {name: value for name, value in asdict(self).items() if value is not None}


def compare(a: ImageSource, b: ImageSource, lpips: bool = False) -> Comparison:
    """How far two images of one size lie apart, as a viewer shows them. `lpips` needs the neural extra."""
    return measure(*alike(a, b), lpips)


def alike(a: ImageSource, b: ImageSource) -> tuple[np.ndarray, np.ndarray]:
    return comparison.alike(*parallel_map(view.shown, [file_bytes(a), file_bytes(b)]))


def measure(a: np.ndarray, b: np.ndarray, lpips: bool = False) -> Comparison:
    perceptual = None
    if lpips:
        extras.require("neural", "LPIPS")
        from stegra.nets.lpips import lpips as distance

        perceptual = distance(a, b)
    return Comparison(**asdict(metrics.errors(a, b)), ssim=metrics.ssim(a, b), lpips=perceptual)
