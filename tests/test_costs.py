"""Against conseal."""

import conseal
import numpy as np
import pytest
from samples import photo, saved

from stegra.imaging import dct
from stegra.imaging.formats.jpeg import Jpeg
from stegra.imaging.texture import hill
from stegra.methods.costs import mipod, side_informed
from stegra.methods.costs.uerd import uerd
from stegra.methods.costs.uniward import j_uniward, s_uniward

GREY = np.asarray(photo("chelsea", (280, 264), "L"))


@pytest.fixture(params=[75, 95])
def blocks(request):
    jpeg = Jpeg(saved(GREY, "JPEG", quality=request.param))
    return jpeg.planes(jpeg.coefficients)[0], jpeg.components[0].steps


def test_hill():
    np.testing.assert_allclose(hill(GREY[..., None])[..., 0], conseal.hill._costmap.compute_cost(GREY), rtol=1e-3)


def test_s_uniward():
    np.testing.assert_allclose(
        s_uniward(GREY[..., None])[..., 0], conseal.suniward._costmap.compute_cost(GREY), rtol=1e-3
    )


def test_channels_are_weighed_each_on_its_own():
    colour = np.asarray(photo(size=(75, 61)))
    for cost in (hill, s_uniward):
        np.testing.assert_allclose(cost(colour)[..., 1:2], cost(colour[..., 1:2].copy()), rtol=1e-5)


def test_j_uniward(blocks):
    coefficients, steps = blocks
    decompressed = dct.to_plane(dct.inverse(coefficients * steps.astype(float))).astype(float) + 128
    np.testing.assert_allclose(
        j_uniward(coefficients, steps), conseal.juniward._costmap.compute_cost(decompressed, steps), rtol=1e-3
    )


def test_uerd(blocks):
    np.testing.assert_allclose(uerd(*blocks), conseal.uerd._costmap.compute_cost(*blocks), rtol=1e-3)


def test_side_information_discounts_the_way_to_the_unrounded_value(blocks):
    coefficients, steps = blocks
    plane, costs = side_informed.unrounded_plane(GREY[..., None], 0), j_uniward(coefficients, steps)
    up, down = side_informed.side_informed(costs, plane, coefficients, steps)
    error = dct.forward(dct.to_blocks(plane)) / steps - coefficients
    clear = (np.abs(error) > 0.01) & (np.abs(error) < 0.42)
    assert clear.mean() > 0.5
    np.testing.assert_allclose(
        np.where(error > 0, up, down)[clear], (costs * (1 - 2 * np.abs(error)))[clear], rtol=1e-3
    )
    np.testing.assert_allclose(np.where(error > 0, down, up)[clear], costs[clear])


def test_mipod():
    """conseal pads the Wiener filter with zeros, which moves its estimate of the noise unless the border is dark."""
    faded = (GREY - GREY.mean()) * np.outer(*map(np.hanning, GREY.shape)) ** 0.1
    with pytest.warns(UserWarning, match="flat areas"):
        reference = conseal.mipod._costmap.compute_cost(faded)
    np.testing.assert_allclose(mipod.pixel_information(faded)[12:-12, 12:-12], reference[12:-12, 12:-12], rtol=1e-3)


def test_mipod_s_probabilities_have_the_payload_s_entropy_and_the_least_deflection():
    information = mipod.pixel_information(GREY[:150, :150]).ravel().astype(float)
    beta = 1 / (np.exp(mipod.costs_at(information, 9000).astype(float)) + 2)
    assert -np.sum(2 * beta * np.log2(beta) + (1 - 2 * beta) * np.log2(1 - 2 * beta)) == pytest.approx(9000, rel=0.01)
    multipliers = np.log(1 / beta - 2) / (beta * information)
    assert multipliers.max() == pytest.approx(multipliers.min(), rel=0.01)


def test_j_mipod_weighs_a_change_by_its_step_and_by_the_noise(blocks):
    _, steps = blocks
    plane = np.random.default_rng(0).normal(size=(256, 256)) * np.repeat([10, 40], 128)
    information = mipod.coefficient_information(np.rint(dct.forward(dct.to_blocks(plane)) / steps), steps)
    relative = information / steps.astype(float) ** 4
    calm, busy = relative[:, :14], relative[:, 18:]
    assert np.median(calm) > 4 * np.median(busy)
    assert np.median(busy, axis=(0, 1)) == pytest.approx(np.full((8, 8), np.median(busy)), rel=0.2)
