"""Train `learned`: PPO with an action and a reward for each block."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import uniform_filter
from torch import Tensor, nn

from stegra.carriers.base import Carrier, split_like
from stegra.coding.probabilities import Alphabet, Costs
from stegra.container import envelope
from stegra.container.layouts import Plan
from stegra.errors import InputError
from stegra.imaging import dct
from stegra.methods.policies.coefficient_terms import CoefficientTerms
from stegra.methods.policies.network import Actor
from stegra.methods.policies.pixel_terms import PixelTerms
from stegra.methods.policies.steering import LEARNED, SIZES, Steering
from stegra.nets.agents import Mlp, clipped_loss
from stegra.research.training import embedding
from stegra.research.training.adversaries import Panel
from stegra.research.training.covers import jpeg_cover, lossless_cover
from stegra.research.training.photos import Photos
from stegra.research.training.run import Run
from stegra.research.training.settings import PolicySettings
from stegra.support.checkpoints import Checkpoint

_EXPLORATION = 0.3
_JPEG_RATES = (0.15, 0.5)  # those of the default limit, from large photos to small ones
_LOSSLESS_RATES = (0.2, 0.5)  # for each pixel
_ELASTICITY = 1.25  # one per cent more bits take this many per cent more changes


@dataclass(frozen=True)
class Episode:
    states: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    exposure: float
    """How far the stego's scores lie from its cover's, in deviations of the covers' scores, summed."""


def train(folder: Path, out: Path, settings: PolicySettings) -> Checkpoint:
    sources = Photos(folder).sources()
    panels = [Panel(settings.jpeg) for _ in sources]  # so that an excess in one source cannot cancel a lack in another
    run = Run(settings, out, [adversary for panel in panels for adversary in panel.adversaries])
    actor, critic = Mlp(SIZES, settings.seed), Mlp((*SIZES[:-1], 1), settings.seed + 1)
    model = nn.ModuleList([actor, critic]).to(run.device)
    rates = ((actor, settings.actor_rate), (critic, settings.critic_rate))
    optimiser = torch.optim.Adam([{"params": net.parameters(), "lr": rate} for net, rate in rates])
    periods = settings.episodes // settings.period

    for step, random in run.steps(periods, model, optimiser):
        optimiser.param_groups[0]["lr"] = settings.actor_rate * min(2 * (1 - step / periods), 1)
        policy = actor.frozen()
        turns = (step * settings.period + np.arange(settings.period)) % len(sources)
        episodes = [_play(sources[turn], policy, panels[turn], settings.jpeg, random) for turn in turns]
        for panel in panels:
            panel.fit()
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
    return run.finish(
        actor.frozen().checkpoint((CoefficientTerms if settings.jpeg else PixelTerms).kind, steers_balanced=True)
    )


def _log_density(means: Tensor, actions: Tensor) -> Tensor:
    return -((actions - means) / _EXPLORATION).square().sum(1) / 2


def _play(photos: Photos, policy: Actor, panel: Panel, jpeg: bool, random: np.random.Generator) -> Episode:
    """A block is charged for what it adds to the detectors' scores, and paid for the bits that it spares the others."""
    for _ in range(20):
        carrier = LEARNED.carrier((jpeg_cover if jpeg else lossless_cover)(photos, random).file)
        rate = random.uniform(*(_JPEG_RATES if jpeg else _LOSSLESS_RATES))
        size = max(int(rate * carrier.units() / 8), 1)
        bits = 8 * (size + envelope.OVERHEAD)
        steering = Steering(carrier, bits)
        states = steering.states
        actions = policy(states) + _EXPLORATION * random.standard_normal((len(states), SIZES[-1]), np.float32)
        plan = steering.plan(actions)
        carried = np.zeros(len(carrier.numbers), np.float32)
        noted = partial(_noted, plan, carrier, bits, carried)
        stego = embedding.embedded(carrier, [replace(plan, steer=noted)], size, random)
        if stego is not None:
            charges = panel.charges(carrier, stego)
            exposure = float(sum(plane.sum() for plane in charges))
            blocks = carried if jpeg else dct.to_blocks(carrier.grids(carried)[0][..., 0])
            shares = blocks.reshape(-1, 64).sum(axis=1) / carried.sum()
            # A block's changes touch everything within half a block of it.
            reached = [256 * uniform_filter(plane, 16, mode="constant")[4::8, 4::8].ravel() for plane in charges]
            return Episode(states, actions, _ELASTICITY * exposure * shares - np.concatenate(reached), exposure)
    raise InputError(f"the images in {photos.folder} are too flat to train on")


def _noted(plan: Plan, carrier: Carrier, bits: int, carried: np.ndarray, numbers: np.ndarray, lattice: int) -> Costs:
    """Steer as the plan does, and note in `carried` how many bits that puts on each number."""
    assert plan.steer
    costs = plan.steer(numbers, lattice)
    views = carrier.lattice(carried, lattice)
    for view, entropies in zip(views, split_like(_entropies(costs, bits / 4), views), strict=True):
        view[:] = entropies
    return costs


def _entropies(costs: Costs, bits: float) -> np.ndarray:
    alphabet = Alphabet(3, -1, 1)
    values = np.zeros(len(costs.up), np.int32)
    sample = slice(None, None, 5)
    lambda_ = alphabet.solve_lambda(
        values[sample], Costs(costs.up[sample].copy(), costs.down[sample].copy()), bits / np.log2(3) / len(values)
    )
    probabilities = alphabet.probabilities(values, costs, lambda_)
    return -(probabilities * np.log2(probabilities)).sum(axis=0)
