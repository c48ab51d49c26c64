"""The networks. Only this package and `stegra.research.training` import torch."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn


def to_arrays(module: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def in_half_precision(module: nn.Module) -> dict[str, np.ndarray]:
    """`to_arrays`, with the matrices and kernels of linear layers and convolutions as float16."""
    layers = [name for name, layer in module.named_modules() if isinstance(layer, nn.Linear | nn.Conv2d)]
    arrays = to_arrays(module)
    return arrays | {f"{layer}.weight": arrays[f"{layer}.weight"].astype(np.float16) for layer in layers}


def from_arrays(module: nn.Module, arrays: Mapping[str, np.ndarray]) -> None:
    module.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
