"""The DCT paper's reward."""

from collections.abc import Sequence

from stegra.support.checkpoints import SHIPPED

DETECTOR = SHIPPED / "xunet-blocks.safetensors"
"""Xu-Net, trained on blocks that were chosen by chance. One trained on HILL hardly minds which blocks change."""

REFERENCE_WEIGHTS = (100.0, 10.0)
"""A hundredth of SSIM, or a tenth of Xu-Net's belief, is worth one dB. The reward at these is the fixed score."""


def reward(psnr: float, ssim: float, detection: float, weights: Sequence[float] = REFERENCE_WEIGHTS) -> float:
    """Eq. 15."""
    return psnr + weights[0] * ssim - weights[1] * detection
