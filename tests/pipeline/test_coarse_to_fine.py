"""The passes around the networks. Where a test needs a known answer, a formula stands in for the network."""

import numpy as np
import pytest
import torch
from unshade import decompose, delight
from unshade.api import light_of
from unshade.pipeline import coarse_to_fine, schedule, tiles
from unshade.pipeline.runtime import Model

from tests.support.pictures import linear, sunlit
from training.networks.refiner import Refiner


@pytest.fixture
def refined(monkeypatch):
    """Small photos go the way of large ones."""
    for name, value in {"THUMBNAIL": 32, "NATIVE": 100, "HALVED": 170, "QUARTERED": 230, "SINGLE": 230}.items():
        monkeypatch.setattr(schedule, name, value)
    monkeypatch.setattr(tiles, "REFINER_TILE", 128)


@pytest.mark.parametrize("tileable", [False, True])
def test_the_refiners_tiles_meet_exactly_whatever_its_weights(refined, monkeypatch, tileable):
    torch.manual_seed(0)
    refiner = Refiner()
    refiner.suppresses_stipple = True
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


@pytest.mark.parametrize("side", [32, 96, 200])
def test_mirrored_views_agree_on_the_normals(refined, side):
    """Each pass averages what it sees with its guide, so a wrong sign in any view or guide would lower the result."""

    def emboss(log_photo, guide):
        down, right = np.sign(np.gradient(log_photo[0, 0]))
        own = np.stack([0 * down] * 3 + [-0.2 * right, 0.1 * down, 0 * down + 0.5])
        guided = guide[0].repeat(2, 1).repeat(2, 2)
        return [(own + (guided[:6] - own) * guided[-1] / 2)[None]]

    def enlarge(log_photo, guide):
        return [guide[:, :6].repeat(4, 2).repeat(4, 3)]

    y, x = np.mgrid[:side, :side] / side
    photo = np.exp(x + y / 2 - 2).astype(np.float32)
    normal = decompose(photo, model=Model("surface", emboss, enlarge), maps=["normal"])["normal"] * 2 - 1
    middle = slice(side // 3, -side // 3)
    assert np.abs(normal[middle, middle, :2] - [-0.2, 0.1]).max() < 1e-3


def test_the_u_nets_work_changes_smoothly_with_the_photos_size():
    sides = np.geomspace(300, 4000, 400).astype(int)
    views = [schedule.last_views((side, side), "fast") for side in sides]
    unet = np.array([sum((side / r) ** 2 for r, _ in each) for side, each in zip(sides, views, strict=True)])
    work = (
        unet + coarse_to_fine.REFINER_COST * sides**2 + sum(2 * (schedule.THUMBNAIL * v) ** 2 for v in schedule.VIEWS)
    )
    assert np.abs(np.diff(np.log(work))).max() < np.log(1.45)
    assert schedule.last_views((4000, 4000), "full") == [(1, 1)]
    with pytest.raises(ValueError, match="past the limit of 8192×8192 for full detail"):
        schedule.last_views((9000, 8000), "full")


@pytest.mark.parametrize("size", [(20, 30), (150, 170), (203, 277)])
def test_progress_rises_to_one(refined, size):
    fractions = []
    delight(sunlit(*size), progress=fractions.append)
    assert fractions == sorted(fractions) and fractions[0] > 0 and fractions[-1] == 1


def test_the_light_is_a_direction_and_three_shares():
    light = light_of(sunlit(200, 300))
    assert np.linalg.norm(light[:3]) == pytest.approx(1, abs=1e-5)
    assert light.shape == (6,) and 0 <= light[3:].min() <= light[3:].max() <= 1
