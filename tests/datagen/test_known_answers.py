"""Scenes whose every pixel can be worked out by hand, rendered in real Cycles."""

from dataclasses import replace

import numpy as np
import pytest

from datagen import lighting, stage
from datagen.frames import read_frame, street_under
from datagen.lighting import Sun
from datagen.shot import Camera, Shot
from datagen.streets.model import Finish, Model, Texture

ABOVE = Camera([0, 0, 100], [0, 0, 0], focal=100 / 6.4)  # 64 pixels of 10 cm
WHITE_SKY = np.ones((8, 16, 3))
GREY = Finish(np.full(3, 0.18))


@pytest.fixture
def shoot(tmp_path_factory):
    def shoot(shot, size=(64, 64), samples=8, render=stage.render):
        path = tmp_path_factory.mktemp("frame") / "frame.exr"
        render(shot, path, size, samples)
        return read_frame(path)

    return shoot


def floor(finish=GREY):
    model = Model()
    model.mat((-500, 500), (-500, 500), 0, finish)
    return model


@pytest.mark.parametrize("kind", lighting.SKY_KINDS)
def test_a_flat_card_comes_out_at_its_albedo(shoot, kind):
    sky = lighting.exposed(lighting.generated_sky(kind, np.random.default_rng(1)))
    frame = shoot(Shot(floor().meshes(), ABOVE, sky, [Sun(15, 40), Sun(75, 200, 20)], 0.7, specular=0), (32, 32))
    for layer in ("albedo", "image", "sky", "sun0", "sun1"):
        assert frame[layer].mean((0, 1)) == pytest.approx([0.18] * 3, rel=0.02), layer


def test_a_poles_shadow_has_the_length_that_the_sun_gives(shoot):
    model, suns = floor(), [Sun(30, 180), Sun(55, 270)]
    model.box((-0.2, 0.2), (-0.2, 0.2), (0, 1.5), GREY)
    frame = shoot(Shot(model.meshes(), ABOVE, WHITE_SKY, suns, 0.8, specular=0, scene_labels=True))
    for number, away in enumerate([np.s_[32, 34:], np.s_[29::-1, 32]]):  # to the right, then up the picture
        length = 1.5 / np.tan(np.radians(suns[number].elevation))
        assert (frame[f"sun{number}"][away][:, 1] < 0.09).sum() * 0.1 == pytest.approx(length, abs=0.1)
        assert frame[f"shadow{number}"][away].sum() * 0.1 == pytest.approx(length, abs=0.05)
        assert frame[f"shadow{number}"].sum() * 0.1**2 == pytest.approx(length * 0.4, rel=0.08)
        assert frame[f"shading{number}"][away][1:] == pytest.approx(1, abs=0.01)


def test_an_occluder_is_unseen_and_shades_only_its_own_sun(shoot):
    roof = Model()
    roof.mat((-50, 50), (-50, 50), 5, GREY)
    suns = [Sun(60, 0), Sun(60, 0)]
    frame = shoot(Shot(floor().meshes(), ABOVE, WHITE_SKY, suns, 1, 0, {1: roof.meshes()[0]}), (16, 16))
    assert frame["depth"] == pytest.approx(100, abs=0.01)
    assert [frame[name].mean() for name in ("sky", "sun0", "sun1")] == pytest.approx([0.18, 0.18, 0], abs=0.005)


def test_depth_normal_sky_mask_and_shading_of_a_slope(shoot):
    normal, sun = np.array([0.6, 0, 0.8]), Sun(40, 30)
    model = Model()
    model.ruled(((-4000, -4000, 3000), (4000, -4000, -3000)), ((-4000, 4000, 3000), (4000, 4000, -3000)), GREY)
    camera = Camera([0, 0, 2], [0.2, 1, 1.8], focal=0.7, roll=5)
    frame = shoot(Shot(model.meshes(), camera, WHITE_SKY, [sun], 0.8, scene_labels=True), (64, 48))
    k = camera.intrinsics(64, 48)
    v, u = np.mgrid[:48, :64] + 0.5
    rays = np.dstack([(u - k["cx"]) / k["fx"], (k["cy"] - v) / k["fy"], -np.ones_like(u)]) @ camera.rotation.T
    ground, sky = rays @ normal < -0.05, rays @ normal > 0.05
    assert min(ground.mean(), sky.mean()) > 0.2
    assert frame["depth"][ground] == pytest.approx(-1.6 / (rays @ normal)[ground], rel=0.002)
    assert np.abs(frame["normal"][ground] - normal).max() < 0.002
    assert frame["shading0"][ground] == pytest.approx(normal @ sun.direction / sun.direction[2], rel=0.005)
    assert frame["shadow0"][ground].max() < 0.02
    assert frame["sky_mask"][ground] == pytest.approx(0, abs=1e-5)
    assert frame["sky_mask"][sky] == pytest.approx(1)
    assert frame["depth"][sky].min() > 9000


def test_the_passes_recombine_to_one_render_of_both_lights(shoot):
    model, share = floor(Finish(np.array([0.5, 0.3, 0.2]), 0.5)), np.array([0.85, 0.75, 0.6])
    model.box((-1, 0.5), (-1, 1), (0, 1.5), Finish(np.array([0.2, 0.6, 0.7]), 0.4))
    sky = lighting.exposed(lighting.generated_sky("coloured", np.random.default_rng(2)))
    shot = Shot(model.meshes(), replace(ABOVE, position=[30, -60, 70]), sky, [Sun(35, 200)], share)
    frame, joint = shoot(shot, (48, 48), 64), shoot(shot, (48, 48), 64, stage.render_together)["image"]
    assert frame["image"] == pytest.approx(frame["sun0"] * share + frame["sky"] * (1 - share), rel=0.003)
    assert np.abs(frame["image"] - joint).mean() < 0.015 * joint.mean()
    assert np.abs(frame["sun0"] - joint).mean() > 0.05 * joint.mean()


def test_image_and_albedo_line_up_to_the_pixel(shoot):
    pixels = np.random.default_rng(3).uniform(0.05, 0.8, (64, 64, 3))
    model = floor(Finish(np.ones(3), texture=Texture(pixels, 6.4)))
    frame = shoot(Shot(model.meshes(), ABOVE, WHITE_SKY, [Sun(50, 0)], 0.8, specular=0))
    assert np.abs(frame["image"] - frame["albedo"]).mean() < 0.01
    expected = np.roll(pixels[::-1], (32, 32), (0, 1))
    assert np.corrcoef(frame["albedo"].ravel(), expected.ravel())[0, 1] > 0.9


def test_shading_is_the_light_with_the_cast_shadow_taken_away(shoot):
    model, share = floor(), np.array([0.9, 0.8, 0.7])
    model.mat((-11, -9), (-1, 1), 10, GREY)  # out of view, and too small to hide much sky
    shot = Shot(model.meshes(), ABOVE, WHITE_SKY, [Sun(45, 180)], share, specular=0, scene_labels=True)
    layers = street_under(shoot(shot), {"suns": [{"share": share}]}, 0)
    assert np.abs(layers["shading"] - 1).mean() < 0.02
    assert layers["shadow"][26:38, 26:38].mean((0, 1)) == pytest.approx(1 - share, abs=0.01)
    assert layers["shadow"][:16] == pytest.approx(1, abs=0.01)
