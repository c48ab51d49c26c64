import numpy as np
import plain_reader
import pytest
from samples import noise
from scipy import optimize, stats
from skimage import data

from stegra.coding import digits, syndrome
from stegra.coding.polar import polar_code
from stegra.coding.probabilities import Alphabet, Costs
from stegra.container.envelope import MODULI
from stegra.crypto import keystream
from stegra.imaging.texture import hill

KEY = bytes(32)


@pytest.mark.parametrize("modulus", MODULI)
def test_bytes_come_back_from_digits(modulus):
    for size in (1, 2, 11, 100):
        written = digits.from_bytes(noise(size), modulus)
        assert len(written) == digits.count(size, modulus)
        assert (
            digits.to_bytes(written, modulus, size)
            == noise(size)
            == plain_reader.to_bytes(written.tolist(), modulus, size)
        )


def test_masked_digits_are_uniform():
    assert stats.chisquare(np.bincount(digits.mask(digits.from_bytes(bytes(9000), 3), 3, KEY))).pvalue > 0.01


def test_the_keystream_is_chacha20():
    assert keystream.permutation(KEY, "a", 500).tolist() == plain_reader.permutation(KEY, "a", 500)


@pytest.mark.parametrize("seed", range(24))
def test_any_digits_embed_in_any_length_and_stay_in_range(seed):
    random = np.random.default_rng(seed)
    modulus, size = (3, 5, 7)[seed % 3], int(random.integers(200, 6000))
    numbers = random.choice([0, 1, 128, 254, 255], size).astype(np.uint8)
    costs, message = (
        random.exponential(size=size).astype(np.float32),
        random.integers(modulus, size=size // 5 + 1, dtype=np.uint8),
    )
    costs[::10] = np.inf
    changed = numbers.copy()
    syndrome.embed(changed, Costs(costs, costs), Alphabet(modulus, 0, 255), message, KEY)
    assert syndrome.extract(changed, modulus, len(message), KEY).tolist() == message.tolist()
    assert plain_reader.extract(changed.tolist(), modulus, len(message), KEY) == message.tolist()
    assert (changed[::10] == numbers[::10]).all()
    assert np.abs(changed.astype(int) - numbers).max() < modulus


def test_several_segments_read_as_the_format_says():
    numbers = np.random.default_rng(0).integers(-50, 50, 270_001).astype(np.int16)
    assert syndrome.extract(numbers, 3, 999, KEY).tolist() == plain_reader.extract(numbers.tolist(), 3, 999, KEY)


def test_forbidden_changes_are_never_made_silently():
    costs = np.full(4096, np.inf, np.float32)
    with pytest.raises(syndrome.ForbiddenChangeError):
        syndrome.embed(np.zeros(4096, np.int16), Costs(costs, costs), Alphabet(3, -9, 9), np.ones(99, np.uint8), KEY)


@pytest.mark.parametrize(("rate", "most"), [(0.2, 0.05), (0.4, 0.035)])
def test_the_coder_comes_near_the_bound(rate, most):
    costs = hill(data.camera()[..., None]).ravel()
    numbers, count = np.zeros(costs.size, np.int16), int(rate * costs.size / np.log2(3))
    syndrome.embed(numbers, Costs(costs, costs), Alphabet(3, -9, 9), np.zeros(count, np.uint8), KEY)

    def chance(strength):
        return 1 / (np.exp(np.minimum(strength * costs.astype(float), 600)) + 2)

    p = chance(optimize.brentq(lambda strength: 2 * chance(strength) @ costs - costs[numbers != 0].sum(), 0.1, 500))
    bound = -(2 * p * np.log2(p) + (1 - 2 * p) * np.log2(1 - 2 * p)).sum()
    assert 0 < 1 - rate * costs.size / bound < most


def test_the_code_turned_round_corrects_errors():
    random, code = np.random.default_rng(1), polar_code(4096, 2048, 2)
    information = random.integers(2, size=2048, dtype=np.uint8)
    word = code.word_of(information)
    assert not code.read(word).any()
    received = word ^ (random.random(4096) < 0.04)
    corrected = code.encode(np.where([received == 0, received == 1], 0.96, 0.04), np.zeros(2048, np.uint8))
    assert (code.free_digits(corrected) == information).all()
