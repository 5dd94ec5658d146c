import numpy as np
import pytest
from unshade.imaging.encoding import FLOAT, Encoding
from unshade.material.resizing import resize

from tests.support.reliefs import disagreement, finished, noise


def waves(rows, columns):
    y, x = (2 * np.pi * (np.arange(side) + 0.5) / side for side in (rows, columns))
    return np.dstack(np.broadcast_arrays(np.sin(y[:, None] + 1), np.cos(x + 2))).astype(np.float32)


@pytest.mark.parametrize("seed", range(12))
def test_a_tiling_picture_stays_in_place_right_up_to_its_edges(seed):
    before, after = (tuple(map(int, shape)) for shape in np.random.default_rng(seed).integers(30, 300, (2, 2)))
    assert np.abs(resize(waves(*before), FLOAT, False, after, True) - waves(*after)).max() < 0.012


def test_a_reduction_by_hundreds_works():
    assert np.abs(resize(waves(40, 16384), FLOAT, False, (40, 16), True) - waves(40, 16)).max() < 0.04


@pytest.mark.parametrize(
    ("choice", "shape"),
    [
        ({"size": 160}, (120, 160)),
        ({"size": 500}, (375, 500)),
        ({"square": True}, (256, 256)),
        ({"square": True, "size": 400}, (400, 400)),
    ],
)
def test_normals_and_height_stay_those_of_the_true_surface(choice, shape):
    rise = noise((240, 320), 2.5) - noise((240, 320), 8) * 2.5 / 8
    maps = finished(np.ones_like(rise), rise, ("normal", "height"), periodic=True, **choice)
    assert maps.pixels["normal"].shape[:2] == shape and maps.periodic and maps.aspect == 4 / 3
    assert np.allclose(maps.to_photo @ [shape[1], shape[0], 1], [320, 240, 1])
    assert disagreement(maps) < 0.25
    assert maps.pixels["height"].std() * 320 / 8 == pytest.approx(rise.std(), rel=0.1)


def test_light_is_averaged_in_linear_values():
    stripes = np.tile(np.uint8([0, 255]), (64, 32))[..., None]
    assert (resize(stripes, Encoding.of(stripes), True, (16, 16), True) == 188).all()


@pytest.mark.parametrize("side", [20, 150])
def test_colour_under_transparent_pixels_stays_out(side):
    cutout = np.full((64, 64, 4), (40, 160, 40, 255), np.uint8)
    cutout[:, 30:] = 255, 0, 255, 0
    resized = resize(cutout, Encoding.of(cutout), True, (side, side), False)
    assert np.abs(resized[resized[..., 3] > 0][:, :3].astype(int) - (40, 160, 40)).max() <= 1
    assert (resized[:, -1] == (255, 0, 255, 0)).all() and (resized[:, 0, 3] == 255).all()
