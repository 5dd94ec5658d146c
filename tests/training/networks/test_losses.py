from types import SimpleNamespace

import numpy as np
import pytest
import torch
from unshade.pipeline import log_gain
from unshade.pipeline.runtime import WEIGHTS

from training import config, optimiser, weights
from training.data.frame_pool import FramePool
from training.data.pairs import Pairs, exposures
from training.networks import losses, surface
from training.networks.scene import SceneNet


@pytest.mark.parametrize("shape", [(64, 576), (32, 64), (96, 64)])
def test_muon_keeps_a_step_s_directions_and_evens_their_sizes(shape):
    left, _, right = torch.linalg.svd(torch.randn(shape, generator=torch.Generator().manual_seed(0)), False)
    step = optimiser._orthogonal((left * torch.logspace(0, -2, len(right)) @ right)[None])[0]
    sizes = left.T @ step @ right.T
    assert 0.65 < sizes.diag().min() < sizes.diag().max() < 1.25
    assert (sizes - sizes.diag().diag()).abs().max() < 0.01


def test_alignment_forgives_a_photo_s_level_but_not_a_shadow_s_ghost(fresh_frames, monkeypatch):
    settings = ["stock=1", "mix.relit=0", "loss.maps=0", "loss.sharpness=0"]
    pool = FramePool([fresh_frames], "train", config.load("surface", settings), torch.device("cpu"))
    batch = Pairs(pool, config.Mix(unlit=1), 128, 2, seed=0).batch(0)
    network = weights.load_network(WEIGHTS / "surface.onnx")[1]

    def loss(gain, aligned):
        monkeypatch.setattr(network, "passes", lambda _: ([gain.expand(2, 6, 128, 128)] * 3, gain))
        return network.loss(batch, config.load("surface", [*settings, f"loss.aligned={aligned}"])).item()

    level, ghost = torch.tensor(0.2), torch.where(torch.arange(128) < 64, 0.2, -0.2)
    assert loss(level, 1) < 1e-4 and loss(level, 0) > 0.1
    assert loss(ghost, 1) == pytest.approx(loss(ghost, 0), rel=1e-4)


def test_a_faint_ghost_costs_as_much_on_gravel_as_on_plaster():
    albedo, ghost = torch.zeros(1, 3, 64, 64), torch.where(torch.arange(64) < 32, 0.05, -0.05)
    gravel = 0.4 * (-1) ** (torch.arange(64) + torch.arange(64)[:, None])

    def cost(grain, patches):
        settings = config.Loss(patches=patches, gradients=0, contrast=0)
        with_ghost, without = (losses.error(albedo + grain + g, albedo, albedo, settings) for g in (ghost, 0))
        return (with_ghost - without).item()

    assert cost(gravel, 0) < 0.1 * cost(0, 0)
    assert cost(gravel, 1) == pytest.approx(cost(0, 1) - cost(0, 0), rel=0.1)


def test_a_shape_that_may_be_a_bump_or_a_dent_costs_less_as_either_than_as_flat():
    bumps = torch.zeros(1, 3, 32, 32)
    bumps[:, 0] = 0.4 * (torch.arange(32) * torch.pi / 4).sin()

    def cost(guess):
        return sum(losses.relief_error(guess, truth).item() for truth in (bumps, -bumps))

    assert cost(0.7 * bumps) < 0.97 * cost(0 * bumps)


def test_the_same_error_in_normals_counts_for_more_on_shallow_relief_and_when_it_is_broad():
    flat, across = torch.zeros(1, 3, 32, 32), torch.eye(3)[0, :, None, None]
    broad, fine = 0.1 * across, 0.1 * across * (-1) ** torch.arange(32)
    steep = flat + 0.6 * across
    assert losses.relief_error(flat + broad, flat) > 2 * losses.relief_error(steep + broad, steep)
    assert losses.relief_error(flat + broad, flat) > 1.5 * losses.relief_error(flat + fine, flat)
    rougher = flat + torch.eye(3)[2, :, None, None] / 2
    assert (losses.relief_error(rougher, flat) - losses.relief_error(flat, flat)).item() == pytest.approx(0.3)


def test_training_and_the_package_agree_on_the_exposure_the_logarithm_and_the_gain():
    rng = np.random.default_rng(0)
    photo, gain = rng.random((3, 16, 16), "f") ** 4 + 1e-6, rng.normal(0, 1.5, (3, 16, 16)).astype("f")
    exposure, pictures = log_gain.exposure_of(photo), torch.tensor(photo)[None]
    batch = SimpleNamespace(exposure=exposures(pictures))
    assert batch.exposure.item() == pytest.approx(exposure)
    np.testing.assert_allclose(surface._logs(batch, pictures)[0][0], log_gain.logarithm(photo, exposure), atol=1e-5)
    albedo = surface.albedo_of(pictures, torch.tensor(gain), batch.exposure)[0]
    np.testing.assert_allclose(albedo, (photo * log_gain.factor(np.exp(gain), photo, exposure)).clip(max=1), atol=1e-6)
    black = surface.albedo_of(0 * pictures, torch.tensor(2.0).log(), batch.exposure)
    assert black.numpy() == pytest.approx(log_gain.FLOOR * exposure, rel=1e-4)


def test_an_even_chance_of_shadow_is_procedural_as_one():
    truth, guesses = torch.zeros(2, 3, 1, 1), torch.linspace(-1.5, 0, 31)
    truth[0, 0] = -1.5
    errors = [SceneNet.maps_error(None, truth * 0 + torch.eye(3)[0, :, None, None] * g, truth, None) for g in guesses]
    assert 0.5 < guesses[torch.stack(errors).argmin()].exp() < 2 / 3


def test_maps_drawn_from_the_light_have_its_edges_and_leave_unlit_paint_flat():
    network, gain, middle = SceneNet().unet, torch.zeros(1, 3, 32, 32), torch.zeros(1, 3, 16, 16)
    features = torch.zeros(1, 64, 8, 8)
    network.head_for_light.bias.data[3:9] = 1
    assert not network.from_light(features, gain, middle).any()
    gain[..., 13] = 1
    across = network.from_light(features, gain, middle)[0, 0, 5]
    assert across[13] > 1 and across[[12, 14]].abs().max() < 0.1
