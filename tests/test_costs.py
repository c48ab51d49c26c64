"""Against conseal."""

import conseal
import numpy as np
import pytest
from samples import photo, saved

from stegra.imaging import dct
from stegra.imaging.formats.jpeg import Jpeg
from stegra.imaging.texture import hill
from stegra.methods.costs import side_informed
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
