"""The DQN that moves the reward's two weights (section 3.6)."""

import numpy as np
import torch
from torch import Tensor, nn

from stegra.nets.agents import Dqn
from stegra.research.reward import REFERENCE_WEIGHTS

_REFERENCE = torch.tensor(REFERENCE_WEIGHTS)
_MOVES = 0.1 * _REFERENCE * torch.tensor([[-1, -1], [-1, 1], [1, -1], [1, 1]])
_LOWEST, _HIGHEST = 0.2 * _REFERENCE, 2 * _REFERENCE
_LEAST_EPSILON = 0.05


class Tuner(nn.Module):
    """It is paid the fixed score. Paid the reward that it sets, it would gain by zeroing the weight of detection."""

    weights: Tensor
    state: Tensor
    action: Tensor

    def __init__(self, summary: int, memory: int, seed: int) -> None:
        super().__init__()
        self.dqn = Dqn(summary + 2, len(_MOVES), memory, seed)
        self.register_buffer("weights", _REFERENCE.clone())
        self.register_buffer("state", torch.zeros(summary + 2))
        self.register_buffer("action", torch.tensor(-1))

    def move(self, summary: Tensor, pay: float, progress: float, random: np.random.Generator) -> None:
        """Take the pay for the last move, and make the next. ε falls linearly over the run."""
        device = self.weights.device
        state = torch.cat([summary, self.weights / _REFERENCE.to(device) - 1])
        if self.action >= 0:
            self.dqn.remember(self.state, int(self.action), pay, state)
        action = self.dqn.act(state, 1 - (1 - _LEAST_EPSILON) * progress, random)
        self.state[:] = state
        self.action[()] = action
        self.weights[:] = (self.weights.cpu() + _MOVES[action]).clamp(_LOWEST, _HIGHEST)
