import numpy as np
import pytest
import torch
from samples import KEY, noise, opened, photo, pixels, saved
from scipy import fft

import stegra
from stegra.imaging import dct
from stegra.imaging.source import file_bytes
from stegra.methods import registry
from stegra.methods.policies import selection
from stegra.methods.policies.blocks import Blocks
from stegra.methods.policies.saliency import saliency
from stegra.methods.policies.steering import ACTIONS, Steering
from stegra.nets.agents import Dqn, Mlp, clipped_loss, pick_log_probabilities
from stegra.research.covers import Preparation
from stegra.research.training.run import Run
from stegra.research.training.selection import Agent, Episode
from stegra.research.training.settings import PolicySettings
from stegra.research.training.tuner import Tuner

GREY = np.asarray(photo(size=(256, 256), mode="L"))


def carrier_of(cover, method):
    return registry.METHODS[method].carrier(Preparation()(file_bytes(cover)).file)


def test_the_features_follow_their_equations():
    found = Blocks.of(carrier_of(GREY, "ppo")).features
    block = GREY[40:48, 80:88].astype(float)
    f = fft.dctn(block - 128, norm="ortho")
    table = np.reshape(opened(saved(GREY, "JPEG", quality=50)).quantization[0], (8, 8))
    expected = [block.var(), np.square(f[np.add(*np.mgrid[:8, :8]) >= 8]).sum(), np.abs(f / table).sum()]
    assert found[5 * 32 + 10, [0, 1, 3]] == pytest.approx(expected, rel=1e-3)


def test_the_odd_one_out_is_salient():
    flat, spot = np.full((48, 48), 90.0), np.zeros((48, 48))
    spot[10:14, 30:34] = 60
    for attention in (saliency(flat + spot), saliency(flat, [spot])):
        assert np.abs(np.subtract(np.unravel_index(attention.argmax(), spot.shape), (12, 32))).max() <= 3


@pytest.mark.parametrize(("rate", "least"), [(0.1, 60), (0.5, 52)])
def test_ppo_changes_only_as_many_blocks_as_it_needs(rate, least):
    stego = stegra.hide(GREY, noise(int(rate * GREY.size / 8)), KEY, "ppo", 9)
    touched = dct.to_blocks(pixels(stego.data) != GREY).any(axis=(2, 3)).mean()
    assert 1.5 * rate < touched < 3.3 * rate
    assert stegra.compare(GREY, stego.data).psnr > least


def test_the_numpy_actor_is_the_torch_one():
    network, inputs = Mlp(selection.SIZES, 1), torch.randn(5000, selection.SIZES[0])
    np.testing.assert_allclose(network.frozen()(inputs.numpy()), network(inputs).detach(), atol=1e-6)


def test_picks_have_the_masked_softmax_s_probabilities():
    scores = torch.tensor([0.5, 2.0, -1.0, 1.0])
    expected = [scores.softmax(0)[3], scores[:3].softmax(0)[0], scores[1:3].softmax(0)[0]]
    assert pick_log_probabilities(scores, torch.tensor([3, 0, 1])).exp().tolist() == pytest.approx(np.array(expected))


def test_an_update_gains_nothing_past_the_clip():
    moved = torch.tensor([0.0, 0.5, -0.5], requires_grad=True)
    clipped_loss(moved, torch.tensor([1.0, 1.0, -1.0]))[0].backward()
    assert moved.grad.tolist() == pytest.approx([-1 / 3, 0, 0])


def test_the_ppo_agent_learns_which_feature_pays(tmp_path):
    settings, random = PolicySettings(actor_rate=1e-3), np.random.default_rng(0)
    agent, run = Agent(settings), Run(settings, tmp_path)

    def board():
        return Blocks(
            np.expm1(random.uniform(1, 8, (60, 4))).astype(np.float32) * np.float32([1, 1, 3e-4, 0.1]),
            np.ones(60, int),
            [(6, 10)],
        )

    def paid(blocks, rounds):
        return -selection.standardised(blocks)[np.concatenate([one.picks for one in rounds]), 1].mean()

    for _ in range(40):
        blocks, score = board(), selection.by_actor(agent.actor.frozen())
        played = [selection.rounds(blocks, 12, score, random) for _ in range(10)]
        episodes = [Episode(selection.standardised(blocks), rounds, (0, 0, 0)) for rounds in played]
        agent.learn(run, episodes, [150 + paid(blocks, rounds) for rounds in played], random)
    blocks = board()
    best = paid(blocks, selection.rounds(blocks, 12, lambda features, summary: -features[:, 1]))
    assert paid(blocks, selection.rounds(blocks, 12, selection.by_actor(agent.actor.frozen()))) > 0.85 * best > 0.5


def test_the_dqn_learns_to_wait_for_a_larger_reward():
    """Along a chain of three, stepping back pays 0.1 at once, and only the end pays 1."""
    dqn, random, states, at = Dqn(3, 2, 500), np.random.default_rng(0), torch.eye(3), 0
    optimiser = torch.optim.Adam(dqn.online.parameters(), 3e-3)
    for _ in range(600):
        action = dqn.act(states[at], 0.7, random)
        after = (at + 1) % 3 * action
        dqn.remember(states[at], action, float(at == 2) if action else 0.1, states[after])
        optimiser.zero_grad()
        dqn.loss(32, random).backward()
        optimiser.step()
        at = after
    assert [dqn.act(state, 0, random) for state in states] == [1, 1, 1]


def test_the_tuner_finds_the_weights_that_pay_and_stays_in_bounds():
    tuner, random = Tuner(1, 1000, 0), np.random.default_rng(0)
    optimiser = torch.optim.Adam(tuner.dqn.online.parameters(), 3e-3)
    for step in range(500):
        tuner.move(torch.zeros(1), float(tuner.weights[1] / 10 - tuner.weights[0] / 100), step / 500, random)
        if step:
            optimiser.zero_grad()
            tuner.dqn.loss(32, random).backward()
            optimiser.step()
    assert 20 <= tuner.weights[0] <= 50
    assert 17 <= tuner.weights[1] <= 20


def steered(cover, changes, actions):
    carrier = carrier_of(cover, "learned")
    steering = Steering(carrier, 999)
    numbers = carrier.numbers.copy()
    changes(carrier.grids(numbers)[0])
    costs = steering.plan(np.tile(np.float32(actions) / steering.terms.reach, (len(steering.states), 1))).steer(
        numbers, 1
    )
    (up,), (down,) = carrier.lattice(steering.costs.up, 1), carrier.lattice(steering.costs.down, 1)
    return (costs.up.reshape(up.shape) + 1e-20) / (up + 1e-20), (costs.down.reshape(up.shape) + 1e-20) / (down + 1e-20)


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_no_action_leaves_the_costs_as_they_are(format):
    for ratios in steered(saved(GREY[:133, :75], format), lambda grid: None, np.zeros(ACTIONS)):
        np.testing.assert_allclose(ratios[np.isfinite(ratios)], 1, rtol=1e-5)


def test_a_change_makes_its_neighbours_cheaper_in_its_direction():
    up, down = steered(GREY, lambda grid: np.add.at(grid, (64, 20), 1), 0.75 * np.eye(ACTIONS)[2])
    assert np.argwhere(abs(up[..., 0] - 1) > 1e-5).tolist() == [[32, 9], [32, 10]]
    assert (up[32, 9, 0], down[32, 9, 0]) == pytest.approx((0.5, 2))


def test_a_change_is_carried_on_across_a_block_s_border():
    up, _ = steered(saved(GREY, "JPEG"), lambda grid: np.add.at(grid, (4, 4, 2, 1), 1), np.eye(ACTIONS)[3])
    beside = up[2, 2]  # the block to the right, which meets the falling end of the changed wave
    assert beside[2, 0] > 1
    assert beside[2, 1] > 1
    assert np.allclose(np.delete(beside, 2, axis=0), 1)


def test_a_large_image_s_shared_scores_pick_nearly_the_same_blocks():
    carrier = carrier_of(np.asarray(photo(size=(800, 800))), "ppo")
    features, summary = selection.standardised(Blocks.of(carrier)), np.zeros(selection.SUMMARY, np.float32)
    score = selection.PPO.scorer()
    shared = score(features, summary)
    own = np.concatenate([score(part, summary) for part in np.array_split(features, 3)])
    assert len(np.unique(shared)) < len(np.unique(own))
    assert len(np.intersect1d(np.argsort(-shared)[:5000], np.argsort(-own)[:5000])) > 4750


def test_ppo_keeps_out_of_blocks_that_are_clipped_at_both_ends():
    harsh = np.clip(6 * (np.asarray(photo(size=(256, 256))).astype(int) - 128) + 128, 0, 255).astype(np.uint8)
    harsh[:32] = 255 * np.random.default_rng(0).integers(2, size=(32, 256, 3))
    secret = noise(stegra.capacity(harsh, "ppo", allow_detectable=True) // 2)
    stego = stegra.hide(harsh, secret, KEY, "ppo", allow_detectable=True)
    assert stegra.reveal(stego.data, KEY).data == secret
    assert np.array_equal(pixels(stego.data)[:32], harsh[:32])
