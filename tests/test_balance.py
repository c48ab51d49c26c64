from random import Random

import numpy as np
import pytest
from samples import KEY, noise, photo, pixels, saved
from scipy.signal import correlate2d

import stegra
from stegra import research
from stegra.coding.probabilities import Costs
from stegra.container.locks import Locks
from stegra.imaging import dct
from stegra.imaging.source import file_bytes
from stegra.methods import registry
from stegra.methods.balance import channels, energies
from stegra.methods.balance.histograms import Histograms
from stegra.methods.balance.tilting import balanced
from stegra.methods.default import hand_made
from stegra.research.covers import Preparation
from stegra.schemes import adaptive


def carrier_of(cover):
    return registry.METHODS["balanced"].carrier(Preparation()(file_bytes(cover)).file)


def first_channel(format):
    carrier = carrier_of(saved(photo(size=(48, 40)), format))
    return channels.of(carrier, hand_made(carrier).costs(carrier), 0)


def plain_energies(picture, step):
    """For each order and scale, over all places on the grid."""
    found = []
    for down, across in energies.ORDERS:
        taps = np.outer(np.poly(np.ones(down)), np.poly(np.ones(across)))
        differences = correlate2d(picture.astype(float), taps / np.linalg.norm(taps), "valid")
        found += [np.log((scale * step) ** 2 + differences**2).sum() for scale in energies.SCALES]
    return np.array(found)


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize("block", [(0, 0), (2, 3), (4, 5)])
def test_the_gradient_is_the_energy_s_slope_in_a_sample_and_in_a_tile(format, block):
    channel, random = first_channel(format), np.random.default_rng(0)
    sampled = energies.SampledEnergies(channel, *np.transpose([block]))
    tau = random.normal(size=len(sampled.gradients)).astype(np.float32)
    by_pixel = energies.WeightedEnergy(channel, tau, 48).gradient(channel.picture)
    in_tile = channel.for_numbers(dct.to_blocks(by_pixel)[block].ravel())
    np.testing.assert_allclose(in_tile, tau @ sampled.gradients, atol=2e-3)

    change = random.normal(size=64)
    move = np.zeros(channel.picture.shape)
    dct.to_blocks(move[4:, 4:])[block] = (change if format == "PNG" else change @ channel.patterns).reshape(8, 8)
    above, here, below = (
        plain_energies(channel.picture + size * move, channel.step).sum() for size in (1e-4, 0, -1e-4)
    )
    assert sampled.gradients.sum(axis=0) @ change == pytest.approx((above - below) / 2e-4, rel=2e-3)
    above, below = (plain_energies(channel.picture + size * move, channel.step).sum() for size in (1, -1))
    growth = sampled.growth(change[None].astype(np.float32), np.ones(1)).sum()
    assert growth == pytest.approx((above + below) / 2 - here, rel=2e-3)


@pytest.mark.parametrize("by_flows", [False, True])
def test_tilted_changes_leave_a_peaked_histogram_as_it_was(by_flows):
    coefficients = np.rint(np.random.default_rng(0).laplace(0, 0.8, (160, 160, 8, 8))).astype(np.int16)
    up, down = np.full((2, *coefficients.shape), 3, np.float32)

    def imbalances():
        """The logarithm of the flow from each value to the next, over the flow back."""
        rising, falling = (np.exp(-np.array([up, down])) / (1 + np.exp(-up) + np.exp(-down))).reshape(2, -1, 64)[
            ..., 1:
        ]
        values = coefficients.reshape(-1, 64)[:, 1:]
        return np.abs([np.log(rising[values == x].sum() / falling[values == x + 1].sum()) for x in (-2, -1, 0, 1)])

    if by_flows:
        up[coefficients > 0] = down[coefficients < 0] = 2.5
    before, histograms = imbalances(), Histograms(coefficients)
    (histograms.tilt_by_flows if by_flows else histograms.tilt_by_counts)(up, down)
    assert before.min() > 0.8
    assert (imbalances() < before / 8).all()


@pytest.mark.parametrize(("format", "plain"), [("JPEG", "j-uniward"), ("PNG", "hill")])
def test_a_saved_file_s_statistics_drift_far_less_than_under_the_plain_costs(format, plain):
    cover = saved(photo("camera", (512, 512), "L"), format)
    secret = noise(stegra.capacity(cover, allow_detectable=True) * 3 // 4)

    def statistics(image):
        plane = research.Sample.of(image).planes()[0][0]
        return plain_energies(plane.values, 4)

    def drift(method):
        """One embedding's statistics also move by chance."""
        locks = Locks(KEY, Random(0))
        stegos = [
            adaptive.hide_payload(Preparation()(cover), secret, locks, registry.parse(method), 0.4) for _ in range(4)
        ]
        return np.linalg.norm(np.mean([statistics(stego.data) for stego in stegos], axis=0) - statistics(cover))

    assert drift("balanced") < drift(plain) / 3


@pytest.mark.parametrize("seed", range(12))
def test_balanced_costs_stay_costs_on_any_cover(seed):
    random = np.random.default_rng(seed)
    height, width = random.integers(33, 150, 2)
    samples = np.asarray(photo(size=(width, height))).astype(int)
    samples = np.clip((samples - 128) * random.choice([0, 0.1, 1, 8]) + 128, 0, 255).astype(np.uint8)
    carrier = carrier_of(saved(samples, "JPEG", quality=int(random.integers(5, 98))) if seed % 2 else samples)
    plain = hand_made(carrier).costs(carrier)
    costs = balanced(carrier, Costs(*2 * [plain.up.copy()]), int(random.uniform(0.001, 0.5) * len(plain.up)))
    for tilted in (costs.up, costs.down):
        assert (tilted >= 0).all()
        assert np.isinf(tilted[carrier.wet()]).all()


@pytest.mark.parametrize("method", [None, "balanced", "learned"])
def test_a_pixel_s_channels_change_together_unless_detection_is_allowed(method):
    cover = saved(photo(size=(256, 256)), "PNG")
    together, apart = (
        pixels(stegra.hide(cover, noise(200), KEY, method, allow_detectable=allowed).data).astype(int) - pixels(cover)
        for allowed in (False, True)
    )
    assert together.any()
    assert (together == together[..., :1]).all()
    assert not (apart == apart[..., :1]).all()


def test_only_a_secret_that_one_band_holds_many_times_over_keeps_to_it():
    grain = np.random.default_rng(0).normal(0, 4, (2048, 2048))
    cover = saved(
        (np.asarray(photo("camera", (2048, 2048), "L")) + grain).clip(0, 255).astype(np.uint8), "JPEG", quality=90
    )
    (before,) = research.Sample.of(cover).coefficients

    def changed_quarters(size):
        (after,) = research.Sample.of(stegra.hide(cover, noise(size), KEY).data).coefficients
        return np.count_nonzero((after != before).reshape(4, -1).any(axis=1))

    assert (changed_quarters(20), changed_quarters(stegra.capacity(cover) // 10)) == (1, 4)
