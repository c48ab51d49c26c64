"""Train `ppo`: the DCT paper's Algorithm 1."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor, nn

from stegra.carriers.base import BlockCarrier
from stegra.container import envelope
from stegra.container.capacity import nominal_bytes
from stegra.container.layouts import Plan
from stegra.errors import InputError
from stegra.imaging import metrics
from stegra.methods.policies import selection
from stegra.methods.policies.blocks import Blocks
from stegra.methods.policies.selection import SIZES, SUMMARY, Round
from stegra.nets.agents import Mlp, clipped_loss, pick_log_probabilities
from stegra.nets.xunet import XuNet
from stegra.research.covers import Preparation
from stegra.research.reward import DETECTOR, reward
from stegra.research.training import embedding
from stegra.research.training.adversaries import Panel
from stegra.research.training.photos import Photos, grey_view
from stegra.research.training.run import Run
from stegra.research.training.settings import PolicySettings
from stegra.research.training.tuner import Tuner
from stegra.support.checkpoints import Checkpoint

_RATES = (0.1, 0.5)
_TYPICAL_REWARD, _REWARD_SPREAD = 150, 10


@dataclass(frozen=True)
class Episode:
    features: np.ndarray
    rounds: list[Round]
    outcome: tuple[float, float, float]
    """PSNR, SSIM and the detectors' mean belief that the image is a stego."""


class Agent(nn.Module):
    def __init__(self, settings: PolicySettings) -> None:
        super().__init__()
        self.settings = settings
        self.actor, self.critic = Mlp(SIZES, settings.seed), Mlp((SUMMARY, *SIZES[1:]), settings.seed + 1)
        rates = ((self.actor, settings.actor_rate), (self.critic, settings.critic_rate))
        self.optimiser = torch.optim.Adam([{"params": net.parameters(), "lr": rate} for net, rate in rates])

    def learn(self, run: Run, episodes: list[Episode], rewards: list[float], random: np.random.Generator) -> None:
        """From several episodes on one cover. The reward comes at the end, and is not discounted."""
        states = [(episode.features, one) for episode in episodes for one in episode.rounds]
        turns = np.concatenate([np.arange(len(episode.rounds)) for episode in episodes])
        returns = (np.repeat(rewards, [len(episode.rounds) for episode in episodes]) - _TYPICAL_REWARD) / _REWARD_SPREAD
        targets = torch.tensor(returns, dtype=torch.float32, device=run.device)
        summaries = torch.from_numpy(np.stack([one.summary for _, one in states])).to(run.device)
        with torch.no_grad():
            before = [self._log_probabilities(*state) for state in states]
            advantages = targets - self.critic(summaries)[:, 0]  # eq. 17
            for turn in np.unique(turns):  # what the critic misses about this cover is the same in all of its episodes
                advantages[turns == turn] -= advantages[turns == turn].mean()
            advantages /= advantages.std() + 1e-8
        batches = -(-selection.ROUNDS * self.settings.period // self.settings.batch)
        batch_size = min(self.settings.batch, -(-len(states) // batches))
        for _ in range(self.settings.epochs):
            for batch in np.resize(random.permutation(len(states)), (batches, batch_size)):
                moved = torch.cat([self._log_probabilities(*states[i]) - before[i] for i in batch])
                loss, facts = clipped_loss(moved, torch.cat([advantages[i].expand(len(before[i])) for i in batch]))
                error = (self.critic(summaries[batch])[:, 0] - targets[batch]).square().mean()  # eq. 19
                run.descend(loss + error, self.optimiser)
                run.log(critic_loss=error, **facts)

    def _log_probabilities(self, features: np.ndarray, state: Round) -> Tensor:
        device = next(self.parameters()).device
        inputs = np.hstack([features[state.available], np.tile(state.summary, (state.available.sum(), 1))])
        picks = (np.cumsum(state.available) - 1)[state.picks]
        scores = self.actor(torch.from_numpy(inputs).to(device))[:, 0]
        return pick_log_probabilities(scores, torch.from_numpy(picks).to(device))


def train(folder: Path, out: Path, settings: PolicySettings) -> Checkpoint:
    photos = Photos(folder)
    panel = Panel(settings.jpeg)
    run = Run(settings, out, panel.adversaries)
    detector = XuNet.load(settings.detector or DETECTOR)
    agent = Agent(settings)
    tuner = Tuner(SUMMARY, settings.replay, settings.seed)
    model = nn.ModuleList([agent, tuner]).to(run.device)
    tuning = torch.optim.Adam(tuner.dqn.online.parameters(), settings.dqn_rate)
    periods = settings.episodes // settings.period

    for step, random in run.steps(periods, model, agent.optimiser, tuning):
        episodes = _play(photos, agent, detector, panel, random)
        panel.fit()
        weights = tuner.weights.tolist()
        agent.learn(run, episodes, [reward(*episode.outcome, weights) for episode in episodes], random)
        psnr, ssim, detection = np.mean([episode.outcome for episode in episodes], axis=0)
        score = reward(psnr, ssim, detection)
        run.log(
            psnr=psnr, ssim=ssim, detection=detection, score=score, ssim_weight=weights[0], detection_weight=weights[1]
        )
        if settings.dqn:
            seen = torch.tensor(
                [*episodes[0].rounds[0].summary, (score - _TYPICAL_REWARD) / _REWARD_SPREAD], device=run.device
            ).float()
            run.average([seen])
            shared = np.random.default_rng([settings.seed, step])  # every process moves the weights alike
            tuner.move(seen[:-1], float(seen[-1]), step / periods, shared)
            for _ in range(settings.epochs if tuner.dqn.seen else 0):
                run.descend(tuner.dqn.loss(settings.batch, shared), tuning)
    return run.finish(agent.actor.frozen().checkpoint(selection.KIND))


def _play(photos: Photos, agent: Agent, detector: XuNet, panel: Panel, random: np.random.Generator) -> list[Episode]:
    """One period's episodes, on one cover at one rate. One that leaves the coder too little room is dropped."""
    score = selection.by_actor(agent.actor.frozen())
    for _ in range(20):
        cover = Preparation(quality=85 if agent.settings.jpeg else None).of_pixels(
            grey_view(photos.draw(random), random)
        )
        carrier = selection.PPO.carrier(cover.file)
        assert isinstance(carrier, BlockCarrier)
        blocks = Blocks.of(carrier)
        size = nominal_bytes(carrier, random.uniform(*_RATES))
        need = selection.wanted(carrier, 8 * (size + envelope.OVERHEAD))
        if need >= blocks.capacities.sum():
            continue
        before = carrier.first_plane(carrier.numbers).values[..., None]
        episodes: list[Episode] = []
        for _ in range(agent.settings.period):
            rounds = selection.rounds(blocks, need, score, random)
            plan = Plan(carrier.block_costs(np.concatenate([one.picks for one in rounds])))
            stego = embedding.embedded(carrier, 3 * [plan], size, random)
            if stego is not None:
                after = carrier.first_plane(stego).values[..., None]
                exposure = panel.charges(carrier, stego, remember=not episodes)[0].sum() / len(panel.adversaries)
                belief = float(expit([detector.score(after), exposure]).mean())
                outcome = (metrics.errors(before, after).psnr, metrics.ssim(before, after), belief)
                episodes.append(Episode(selection.standardised(blocks), rounds, outcome))
        if len(episodes) > 1:
            return episodes
    raise InputError(f"the images in {photos.folder} are too flat to train on")
