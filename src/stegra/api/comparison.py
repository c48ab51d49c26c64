"""compare"""

from dataclasses import asdict, dataclass

import numpy as np

from stegra.errors import InputError
from stegra.imaging import metrics
from stegra.imaging.source import ImageSource
from stegra.imaging.view import visible
from stegra.support import extras


@dataclass(frozen=True)
class Comparison(metrics.Errors):
    """PSNR in dB over RGB and over studio-range Y, errors on 0–255, SSIM, and LPIPS if it was asked for."""

    ssim: float
    lpips: float | None


def compare(a: ImageSource, b: ImageSource, lpips: bool = False) -> Comparison:
    """How far two images of one size lie apart, as a viewer shows them. `lpips` needs the neural extra."""
    return measure(*alike(a, b), lpips)


def alike(a: ImageSource, b: ImageSource) -> tuple[np.ndarray, np.ndarray]:
    first, second = visible(a), visible(b)
    if first.shape[:2] != second.shape[:2]:
        sizes = " and ".join(f"{image.shape[1]} × {image.shape[0]}" for image in (first, second))
        raise InputError(f"the images differ in size: {sizes}", "compare a stego image with its own cover")
    first, second = np.broadcast_arrays(first, second)
    return first, second


def measure(a: np.ndarray, b: np.ndarray, lpips: bool = False) -> Comparison:
    perceptual = None
    if lpips:
        extras.require("neural", "LPIPS")
        from stegra.nets.lpips import lpips as distance

        perceptual = distance(a, b)
    return Comparison(**asdict(metrics.errors(a, b)), ssim=metrics.ssim(a, b), lpips=perceptual)
