"""Where a network runs, and at what precision."""

import torch
from torch import Tensor


def best_device() -> torch.device:
    """CUDA or Apple's GPU, if there is one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> torch.autocast:
    """On a CUDA device alone, so that a CPU's results do not depend on its kind."""
    return torch.autocast("cuda", torch.bfloat16, enabled=device.type == "cuda" and has_bfloat16(device))


def full_precision(tensor: Tensor) -> torch.autocast:
    """For arithmetic on pixels during mixed-precision training: bfloat16 would round away a change of ±1."""
    return torch.autocast("cuda" if tensor.is_cuda else "cpu", enabled=False)
