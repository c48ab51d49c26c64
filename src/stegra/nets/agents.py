"""The agents' networks, and the two learning rules."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from stegra.methods.policies.network import Actor

CLIP = 0.2
_DISCOUNT = 0.9


class Mlp(nn.Module):
    """The trainable twin of `Actor`."""

    def __init__(self, sizes: tuple[int, ...], seed: int = 0) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        for layer, (weights, biases) in zip(self.layers, Actor.untrained(sizes, seed).layers, strict=True):
            layer.load_state_dict({"weight": torch.tensor(weights), "bias": torch.tensor(biases)})

    def forward(self, x: Tensor) -> Tensor:
        for index, layer in enumerate(self.layers):
            x = layer(x.relu() if index else x)
        return x

    def frozen(self) -> Actor:
        arrays = [parameter.detach().cpu().numpy().copy() for parameter in self.parameters()]
        return Actor(tuple(zip(arrays[::2], arrays[1::2], strict=True)))


def clipped_loss(log_ratios: Tensor, advantages: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    """Eq. 18 with its sign put right, and how far the policy has moved."""
    ratios = log_ratios.exp()
    gain = torch.minimum(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
    return -gain.mean(), {
        "kl": (ratios - 1 - log_ratios).mean(),
        "clip_fraction": ((ratios - 1).abs() > CLIP).float().mean(),
    }


def pick_log_probabilities(scores: Tensor, picks: Tensor) -> Tensor:
    """Of each pick in turn, under a softmax over the blocks that were still there (eq. 11): [blocks] -> [picks]."""
    picked = scores[picks]
    others = scores.index_fill(0, picks, -1e9).logsumexp(0)
    return picked - torch.logaddexp(picked.flip(0).logcumsumexp(0).flip(0), others)


class Dqn(nn.Module):
    """Q-learning with replay and a target network (eq. 16). The replay is state, so a run resumes with it."""

    replay: Tensor
    seen: Tensor

    def __init__(self, inputs: int, actions: int, memory: int, seed: int = 0) -> None:
        super().__init__()
        self.inputs, self.actions = inputs, actions
        self.online, self.target = (Mlp((inputs, 64, 64, actions), seed) for _ in range(2))
        self.register_buffer("replay", torch.zeros(memory, 2 * inputs + 2))
        self.register_buffer("seen", torch.zeros((), dtype=torch.int64))

    def act(self, state: Tensor, epsilon: float, random: np.random.Generator) -> int:
        return int(random.integers(self.actions) if random.random() < epsilon else self.online(state).argmax())

    def remember(self, state: Tensor, action: int, reward: float, after: Tensor) -> None:
        self.replay[self.seen % len(self.replay)] = torch.cat([state, after, state.new_tensor([action, reward])])
        self.seen += 1
        if self.seen % 10 == 0:
            self.target.load_state_dict(self.online.state_dict())

    def loss(self, batch: int, random: np.random.Generator) -> Tensor:
        rows = self.replay[torch.from_numpy(random.integers(min(int(self.seen), len(self.replay)), size=batch))]
        states, after, actions, rewards = rows.split([self.inputs, self.inputs, 1, 1], dim=1)
        wanted = rewards + _DISCOUNT * self.target(after).detach().amax(1, keepdim=True)
        return nn.functional.smooth_l1_loss(self.online(states).gather(1, actions.long()), wanted)
