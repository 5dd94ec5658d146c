"""The passes around the networks. Where a test needs a known answer, a formula stands in for the network."""

import numpy as np
import pytest
import torch
from unshade import decompose, delight
from unshade.api import light_of
from unshade.pipeline import coarse_to_fine, tiles
from unshade.pipeline.runtime import Model

from tests.support.pictures import linear, sunlit
from training.networks.refiner import Refiner


@pytest.fixture
def refined(monkeypatch):
    """Small photos go the way of large ones."""
    monkeypatch.setattr(coarse_to_fine, "REFINED", 200**2)
    monkeypatch.setattr(coarse_to_fine, "THUMBNAIL", 32)
    monkeypatch.setattr(tiles, "REFINER_TILE", 128)


@pytest.mark.parametrize("tileable", [False, True])
def test_the_refiners_tiles_meet_exactly_whatever_its_weights(refined, monkeypatch, tileable):
    torch.manual_seed(0)
    refiner = Refiner()
    for parameter in refiner.parameters():
        torch.nn.init.normal_(parameter, std=0.03)
    model = Model("surface", Model.stored("surface").unet, refiner.run)
    photo = linear(sunlit(203, 277))
    tiled = decompose(photo, model=model, tileable=tileable)
    monkeypatch.setattr(tiles, "REFINER_TILE", 512)
    for name, whole in decompose(photo, model=model, tileable=tileable).items():
        np.testing.assert_allclose(tiled[name], whole, atol=1e-4, err_msg=name)


def test_the_albedo_is_the_same_with_and_without_the_other_maps(refined):
    photo = linear(sunlit(203, 277))
    np.testing.assert_allclose(delight(photo), decompose(photo)["albedo"], atol=1e-5)


@pytest.mark.parametrize("size", [(96, 96), (208, 240), (203, 277)])
def test_tileable_holds_for_every_map(refined, size):
    quarter = sunlit(*(-(-side // 2) for side in size))
    texture = np.pad(quarter, [(0, side // 2) for side in size] + [(0, 0)], "symmetric")
    for name, layer in decompose(linear(np.roll(texture, (13, 21), (0, 1))), tileable=True).items():
        layer = np.atleast_3d(layer)
        for axis in (0, 1):
            steps = np.abs(layer - np.roll(layer, 1, axis)).mean(axis=(1 - axis, 2))
            assert steps[0] <= 1.5 * max(*steps[1:9], *steps[-8:]) + 1e-4, name


def test_mirrored_views_agree_on_the_normals():
    def emboss(log_photo, guide):
        down, right = np.gradient(log_photo[0, 0])
        return [np.stack([0 * down] * 3 + [-right, down, 0 * down + 0.5])[None]]

    y, x = np.mgrid[:64, :64]
    photo = np.exp(0.02 * x + 0.01 * y - 2).astype(np.float32)
    model = Model("surface", emboss, emboss)
    normal = decompose(photo, model=model, maps=["normal"])["normal"][24:40, 24:40] * 2 - 1
    assert normal.mean((0, 1))[:2] == pytest.approx([-0.02, 0.01], rel=0.05)


@pytest.mark.parametrize("size", [(20, 30), (150, 170), (203, 277)])
def test_progress_rises_to_one(refined, size):
    fractions = []
    delight(sunlit(*size), progress=fractions.append)
    assert fractions == sorted(fractions) and fractions[0] > 0 and fractions[-1] == 1


def test_the_light_is_a_direction_and_three_shares():
    light = light_of(sunlit(200, 300))
    assert np.linalg.norm(light[:3]) == pytest.approx(1, abs=1e-5)
    assert light.shape == (6,) and 0 <= light[3:].min() <= light[3:].max() <= 1
