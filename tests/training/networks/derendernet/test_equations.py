"""Each equation against a case worked by hand."""

import numpy as np
import pytest
import torch
from pytest import approx

from training import config
from training.networks.derendernet import losses, preprocessing


def grey(*rows):
    return torch.tensor(rows, dtype=torch.float32)[None, None]


def colours(*pixels):
    return torch.tensor(pixels, dtype=torch.float32).T[None, :, None]


def test_2_the_shadow_prior():
    image = colours([0, 0, 0], [0.1, 0.2, 0.3], [0.4, 0.4, 0.4], [0.2, 0.2, 0.5])
    pseudo = preprocessing.pseudo_shading(image, torch.full_like(image, 0.4))
    # Grey is 0, 0.5, 1 and (0.5 + 0.5 + 10) / 3; W is the normal density there.
    assert preprocessing.shadow_prior(pseudo).flatten().tolist() == approx([0.39894, 0.35207, 0.24197, 48e-5], abs=1e-5)
    assert preprocessing.shadow_prior(pseudo, lit=0.9)[0, 0, 0, 2] < 1e-20


def test_a_black_albedo_has_a_finite_prior():
    pseudo = preprocessing.pseudo_shading(grey([0, 0.5]), grey([0, 0]))
    assert preprocessing.shadow_prior(pseudo).flatten().tolist() == approx([0.39894, 0], abs=1e-5)


@pytest.mark.parametrize(
    ("disparity", "expected"),
    [
        (lambda x, y: (1 - x) / 2, [-(0.5**0.5), 0, 0.5**0.5]),  # z = 2 + x, so [−z_x, −z_y, 1] = [−1, 0, 1]
        (lambda x, y: (1 + 0.75 * y) / 5, [0, 0.6, 0.8]),  # z = 5 − 0.75 y
        (lambda x, y: y / 1.5, [0, 1, 0]),  # level ground 1.5 below the camera
        (lambda x, y: 0 * x, [0, 0, 0]),  # sky
    ],
)
def test_3_normals_of_planes(disparity, expected):
    y, x = torch.meshgrid((torch.arange(6) - 2.5) / 10, (torch.arange(8) - 3.5) / 20, indexing="ij")
    normals = preprocessing.normals(disparity(x, y)[None, None], torch.tensor([[20.0, 10]]))
    np.testing.assert_allclose(normals[0].flatten(1).T, [expected] * 48, atol=1e-5)


def test_4_the_albedo_loss():
    a, truth = colours([0.5, 0.5, 0.5], [0.2, 0.2, 0.2], [1, 1, 1]), colours([0.2, 0.5, 0.5], [0.3] * 3, [0, 0, 0])
    assert losses.albedo_loss(a, truth, grey([1, 1, 0])) == approx((0.09 / 3 + 0.01) / 2)


def test_5_the_shape_independent_loss():
    s_i, w = grey([1, 0.5], [0.8, 0.1]), grey([0.1, 0.2], [0.3, 0.4])
    by_pixel = [0.1 * (0.25 + 0.04), 0.2 * (0.25 + 0.16), 0.3 * (0.04 + 0.49), 0.4 * (0.16 + 0.49)]
    assert losses.independent_loss(s_i, w, grey([1, 1], [1, 1])) == approx(sum(by_pixel) / 4)
    assert losses.independent_loss(s_i, w, grey([1, 1], [1, 0])) == approx((0.029 + 0.2 * 0.25 + 0.3 * 0.04) / 3)


def test_6_the_code_holds_256_lights():
    code = torch.zeros(1, 1024)
    code[0, :4], code[0, -4:] = torch.tensor([[0, 0, 128, 999], [256, 0, -64, 999]])
    lights = losses.lights(code)
    assert lights.shape == (1, 256, 3)
    # The lights are (0, 0, 0.5) and (1, 0, −0.25). The second is behind the first surface.
    shading = losses.diffuse(colours([0, 0, 1], [0.6, 0, 0.8]), lights)
    assert shading.flatten().tolist() == approx([0.5, 0.4 + 0.4])


def test_6_the_shape_dependent_loss():
    s_d, shading = colours([0.6, 0.8, 1], [0.5] * 3, [9] * 3), grey([0.5, 0.5, 0])
    a, image = torch.full_like(s_d, 0.5), colours([0.3, 0.4, 0.2], [0.05] * 3, [0] * 3)
    loss = losses.dependent_loss(s_d, shading, a, image, grey([0, 0.25, 0]), grey([1, 1, 0]))
    assert loss == approx(((0.09 + 0.09 / 3) + (0 + 0.75 * 0.04)) / 2)


def test_7_the_reconstruction_loss():
    a, s_d, s_i, image = grey([0.5, 0.4, 1]), grey([0.8, 1.5, 1]), grey([0.5, 1, 1]), grey([0.3, 0.9, 0])
    assert losses.reconstruction_loss(a, s_d, s_i, image, grey([1, 1, 0])) == approx((0.01 + 0.09) / 2)


@pytest.mark.parametrize(
    ("settings", "total"), [([], 559), (["derendernet.dependent=0"], 509), (["derendernet.independent=0"], 59)]
)
def test_8_the_presets_weights(settings, total):
    assert losses.total_loss(1, 10, 100, 1000, config.load("scene/paper", settings).derendernet) == approx(total)
