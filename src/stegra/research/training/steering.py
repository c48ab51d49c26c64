"""Train `learned`: PPO with an action and a reward for each block."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import uniform_filter
from torch import Tensor, nn

from stegra import carriers
from stegra.carriers.base import Carrier
from stegra.coding.probabilities import Alphabet, Costs
from stegra.container import envelope
from stegra.container.capacity import nominal_bytes
from stegra.container.layouts import Plan
from stegra.errors import InputError
from stegra.imaging import dct
from stegra.methods.policies.coefficient_terms import CoefficientTerms
from stegra.methods.policies.network import Actor
from stegra.methods.policies.pixel_terms import PixelTerms
from stegra.methods.policies.steering import SIZES, Steering
from stegra.nets.agents import Mlp, clipped_loss
from stegra.research.covers import Preparation
from stegra.research.training import embedding
from stegra.research.training.adversary import Adversary, gabor, textures
from stegra.research.training.photos import Photos, grey_view
from stegra.research.training.run import Run
from stegra.research.training.settings import PolicySettings
from stegra.support.checkpoints import Checkpoint

_EXPLORATION = 0.3
_RATES = (0.35, 0.6)
# (JPEG quality, contrast). Each source has its own adversary, so that an excess in one cannot cancel a lack in another.
_JPEG_SOURCES = ((75, 1.0), (85, 0.6), (95, 0.8))
_LOSSLESS_SOURCES = ((0, 1.0), (0, 0.5))
_ELASTICITY = 1.25  # one per cent more bits take this many per cent more changes


@dataclass(frozen=True)
class Episode:
    states: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    exposure: float
    """How far the stego's score lies from its cover's, in deviations of the covers' scores."""


def train(folder: Path, out: Path, settings: PolicySettings) -> Checkpoint:
    photos = Photos(folder)
    sources = _JPEG_SOURCES if settings.jpeg else _LOSSLESS_SOURCES
    adversaries = [Adversary(gabor if settings.jpeg else textures) for _ in sources]
    run = Run(settings, out, adversaries)
    actor, critic = Mlp(SIZES, settings.seed), Mlp((*SIZES[:-1], 1), settings.seed + 1)
    model = nn.ModuleList([actor, critic]).to(run.device)
    rates = ((actor, settings.actor_rate), (critic, settings.critic_rate))
    optimiser = torch.optim.Adam([{"params": net.parameters(), "lr": rate} for net, rate in rates])
    periods = settings.episodes // settings.period

    for step, random in run.steps(periods, model, optimiser):
        optimiser.param_groups[0]["lr"] = settings.actor_rate * min(2 * (1 - step / periods), 1)
        policy = actor.frozen()
        turns = np.arange(settings.period) % len(sources)
        episodes = [_play(photos, policy, adversaries[turn], *sources[turn], random) for turn in turns]
        for adversary in adversaries:
            adversary.fit()
        states, actions, rewards = (
            torch.from_numpy(np.concatenate([getattr(episode, name) for episode in episodes])).float().to(run.device)
            for name in ("states", "actions", "rewards")
        )
        with torch.no_grad():
            rewards = (rewards / (rewards.std() + 1e-12)).clamp(-6, 6)
            before = _log_density(actor(states), actions)
            advantages = rewards - critic(states)[:, 0]
        for _ in range(settings.epochs):
            loss, facts = clipped_loss(_log_density(actor(states), actions) - before, advantages)
            run.descend(loss + (critic(states)[:, 0] - rewards).square().mean(), optimiser)
            run.log(**facts)
        run.log(exposure=float(np.mean([episode.exposure for episode in episodes])))
    return run.finish(actor.frozen().checkpoint((CoefficientTerms if settings.jpeg else PixelTerms).kind))


def _log_density(means: Tensor, actions: Tensor) -> Tensor:
    return -((actions - means) / _EXPLORATION).square().sum(1) / 2


def _play(
    photos: Photos, policy: Actor, adversary: Adversary, quality: int, contrast: float, random: np.random.Generator
) -> Episode:
    """A block is charged for what it adds to the detector's score, and paid for the bits that it spares the others."""
    for _ in range(20):
        cover = Preparation(quality=quality or None).of_pixels(grey_view(photos.draw(random), random, contrast))
        carrier = carriers.of(cover.file)
        steering = Steering(carrier)
        size = nominal_bytes(carrier, random.uniform(*_RATES))
        bits = 8 * (size + envelope.OVERHEAD)
        states = steering.states(bits)
        actions = policy(states) + _EXPLORATION * random.standard_normal((len(states), SIZES[-1]), np.float32)
        plan = steering.plan(actions)
        carried = np.zeros(len(carrier.numbers), np.float32)
        noted = partial(_noted, plan, carrier, bits, carried)
        if stego := embedding.embedded(carrier, [replace(plan, steer=noted)], size, random):
            charges = adversary.charge(carrier.first_plane(carrier.numbers), stego)
            exposure = float(charges.sum())
            (grid,) = carrier.grids(carried)
            shares = (grid if quality else dct.to_blocks(grid[..., 0])).sum(axis=(2, 3)) / carried.sum()
            reached = 256 * uniform_filter(charges, 16, mode="constant")[4::8, 4::8]  # all that a block's changes touch
            rewards = _ELASTICITY * exposure * shares - reached
            return Episode(states, actions, rewards.ravel(), exposure)
    raise InputError(f"the images in {photos.folder} are too flat to train on")


def _noted(plan: Plan, carrier: Carrier, bits: int, carried: np.ndarray, numbers: np.ndarray, lattice: int) -> Costs:
    """Steer as the plan does, and note in `carried` how many bits that puts on each number."""
    assert plan.steer
    costs, (view,) = plan.steer(numbers, lattice), carrier.lattice(carried, lattice)
    view[:] = _entropies(costs, bits / 4).reshape(view.shape)
    return costs


def _entropies(costs: Costs, bits: float) -> np.ndarray:
    alphabet, values = Alphabet(3, -1, 1), np.zeros(len(costs.up), np.int32)
    sample = slice(None, None, 5)
    lambda_ = alphabet.solve_lambda(
        values[sample], Costs(costs.up[sample].copy(), costs.down[sample].copy()), bits / np.log2(3) / len(values)
    )
    weights = alphabet.probabilities(values, costs, lambda_)
    return -(weights * np.log2(weights)).sum(axis=0)
