import pytest
import torch
from unshade.pipeline.runtime import WEIGHTS

from training import config, optimiser, weights
from training.data.frame_pool import FramePool
from training.data.pairs import Pairs
from training.networks import losses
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

    def loss(log_gain, aligned):
        monkeypatch.setattr(network, "passes", lambda _: ([log_gain.expand(2, 6, 128, 128)] * 3, log_gain))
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


def test_an_even_chance_of_shadow_is_procedural_as_one():
    truth, guesses = torch.zeros(2, 3, 1, 1), torch.linspace(-1.5, 0, 31)
    truth[0, 0] = -1.5
    errors = [SceneNet.maps_error(None, truth * 0 + torch.eye(3)[0, :, None, None] * g, truth, None) for g in guesses]
    assert 0.5 < guesses[torch.stack(errors).argmin()].exp() < 2 / 3


def test_maps_drawn_from_the_light_have_its_edges_and_leave_unlit_paint_flat():
    network, log_gain, middle = SceneNet().unet, torch.zeros(1, 3, 32, 32), torch.zeros(1, 3, 16, 16)
    features = torch.zeros(1, 64, 8, 8)
    network.head_for_light.bias.data[3:9] = 1
    assert not network.from_light(features, log_gain, middle).any()
    log_gain[..., 13] = 1
    across = network.from_light(features, log_gain, middle)[0, 0, 5]
    assert across[13] > 1 and across[[12, 14]].abs().max() < 0.1
