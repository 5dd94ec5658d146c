import numpy as np
import pytest
import torch
from torch.nn import functional

from datagen.dataset import read_index
from datagen.frames import read_frame
from datagen.materials.material import Material
from datagen.mesh import sheets
from training.config import Mix
from training.data import heightfield_lighting, materials, synthetic_frames
from training.data.batch_random import BatchRandom


def daylight(heading=(1, 0), elevation=45, width=1):
    values = (np.radians(elevation), np.radians(width), 0, 0, 0)
    return heightfield_lighting.Daylight(heading, *(torch.full((1, 1, 1, 1), float(value)) for value in values))


def lit(height, day, albedo=0.3):
    normal = functional.normalize(torch.cat([-materials.slopes(height), torch.ones_like(height)], 1), dim=1)
    return heightfield_lighting.lit(torch.full_like(normal, albedo), height, normal, torch.ones_like(height), day)


def test_a_level_card_keeps_its_albedo():
    for shown in lit(torch.zeros(1, 1, 32, 32), daylight(elevation=20)):
        torch.testing.assert_close(shown, torch.full_like(shown, 0.3))


def test_a_wall_throws_a_shadow_as_long_as_it_is_high_away_from_a_sun_at_45_degrees():
    height = torch.zeros(1, 1, 64, 64)
    height[..., 20:24, :] = 10.5
    sun = lit(height, daylight(heading=(0, 1)), albedo=0.01)[1][0, 0, :, 0]  # from the top of the picture
    assert (sun[24:34] < 0.001).all() and (sun[34:] > 0.009).all() and (sun[:18] > 0.009).all()


def test_the_sun_lights_a_frame_as_cycles_does(fresh_frames):
    agreements = []
    for path, record in read_index(fresh_frames).items():
        frame = {name: torch.tensor(np.atleast_3d(v)).permute(2, 0, 1)[None] for name, v in read_frame(path).items()}
        height, normal = frame["height"] * 192 / record["span"], functional.normalize(frame["normal"], dim=1)
        for number, sun in enumerate(record["suns"]):
            if not sun["occluder"]:
                day = daylight(
                    heightfield_lighting.AXES[round(sun["azimuth"] / 45) % 8], sun["elevation"], sun["width"]
                )
                quick = heightfield_lighting.lit(frame["albedo"], height, normal, frame["roughness"], day)[1]
                lights = ((shown / frame["albedo"]).mean(1).flatten() for shown in (quick, frame[f"sun{number}"]))
                agreements.append(np.corrcoef(*lights)[0, 1])
    assert np.median(agreements) > 0.8


def test_a_heap_is_seen_from_above_with_its_own_slope():
    y, x = np.mgrid[0.5:0.75:9j, 0.25:0.5:9j]
    points = np.stack([np.stack([x, y, top + 0.1 * x], -1) for top in (0.02, 0.01)])
    heap = sheets(points, np.array([0.8, 0.4])[:, None, None, None] * np.ones(4), np.zeros(2), np.ones((2, 2, 4)))
    flat = materials.from_draw(Material(np.full((8, 8, 3), 0.1), np.zeros((8, 8)), np.ones((8, 8)), [heap]), "cpu")
    quarter = materials.SIZE // 4
    inside = flat[:, quarter + 1 : 2 * quarter - 1, quarter + 1 : 2 * quarter - 1]
    assert inside[0].numpy() == pytest.approx(0.8) and inside[4].numpy() == pytest.approx(0.1, abs=1e-3)
    assert flat[0, 2 * quarter + 1 :].numpy() == pytest.approx(0.1)


def test_shallow_relief_has_flatter_normals():
    height = (torch.sin(torch.arange(materials.SIZE) * np.pi / 32) * 3).expand(1, 1, materials.SIZE, -1)
    ridges = torch.cat([torch.full_like(height, 0.3)] * 3 + [height, materials.slopes(height), height * 0 + 0.8], 1)

    def tilt(mix):
        random = BatchRandom(1, np.random.default_rng(0), torch.device("cpu"))
        return synthetic_frames.frames(ridges, None, synthetic_frames.Origin.PROCEDURAL, mix, random)[0][:, 9].std()

    assert 0.08 < tilt(Mix(shallow=1)) / tilt(Mix()) < 0.8


def test_a_tiled_frame_s_height_still_has_the_slopes_of_its_normals():
    wave = torch.sin(torch.arange(256) * 2 * np.pi / 256).expand(1, 1, 256, 256) * 0.02
    slope, height = synthetic_frames.tiled(torch.cat([materials.slopes(wave * 256)[:, :1], wave], 1), 4).split(1, 1)
    torch.testing.assert_close(materials.slopes(height * 256)[:, :1], slope, atol=1e-3, rtol=0)
