import numpy as np
import pytest

from datagen import dataset, streets
from datagen.frames import read_frame, street_under
from datagen.job import Job
from datagen.materials.fields import Canvas
from datagen.settings import Settings
from datagen.streets.daylight import daylight
from datagen.streets.districts import DISTRICTS

STREETS = Settings(kind="streets", size=64, samples=2, seed=11)


@pytest.mark.parametrize("index", range(len(DISTRICTS)))
def test_each_district_builds_a_sound_street_of_one_city(index):
    shot, record = streets.compose(STREETS, index)
    assert (record["subject"], record["district"]) == ("city-11-0", DISTRICTS[index].name)
    assert 1.1 < shot.camera.position[2] < 2
    for mesh in shot.meshes:
        assert all(np.isfinite(values).all() for values in (mesh.points, mesh.uv, mesh.texture))
        assert mesh.tint.min() > 0
        assert mesh.quads.max() == len(mesh.points) - 1
        assert np.linalg.norm(mesh.points - shot.camera.position, axis=1).min() > 0.2


def test_the_size_and_the_number_of_suns_do_not_change_the_street():
    first, second = (streets.compose(s, 6)[0] for s in (STREETS, Settings(kind="streets", size=640, suns=5, seed=11)))
    np.testing.assert_equal([mesh.points for mesh in first.meshes], [mesh.points for mesh in second.meshes])
    assert (first.camera, first.suns) == (second.camera, second.suns[:2])


@pytest.mark.parametrize("seed", range(4))
def test_shade_is_bluer_than_sunlight(seed):
    for red, green, blue in daylight(Canvas(64, np.random.default_rng(seed)), 8).shares:
        assert 1 > red > green > blue > 0


def test_a_street_frame_has_every_layer_and_they_multiply_back(tmp_path):
    job = Job(tmp_path, STREETS, 2, shard=(1, 2))
    job.render(*job.start())
    ((path, record),) = dataset.read_index(tmp_path).items()
    frame = read_frame(path)
    colours = dict.fromkeys(("image", "albedo", "normal", "sky", "sun0", "sun1"), (48, 64, 3))
    numbers = ("depth", "height", "roughness", "sky_mask", "shading0", "shading1", "shadow0", "shadow1")
    assert {name: layer.shape for name, layer in frame.items()} == colours | dict.fromkeys(numbers, (48, 64))
    assert all(np.isfinite(layer).all() for layer in frame.values())
    assert 0.02 < frame["sky_mask"].mean() < 0.6
    first, second = (street_under(frame, record, sun) for sun in (0, 1))
    np.testing.assert_allclose(first["albedo"] * first["shading"] * first["shadow"], frame["image"], 0.003, 1e-4)
    assert np.abs(first["shadow"] - second["shadow"]).mean() > 0.01

    # Depth and the recorded camera put each pixel back at the height that Cycles saw.
    camera, (v, u) = record["camera"], np.mgrid[:48, :64] + 0.5
    rays = np.dstack([(u - camera["cx"]) / camera["fx"], (camera["cy"] - v) / camera["fy"], -np.ones_like(u)])
    height = camera["position"][2] + frame["depth"] * (rays @ camera["rotation"][2])
    assert np.median(np.abs(height - frame["height"])[frame["depth"] < 20]) < 0.03
