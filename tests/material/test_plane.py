from functools import partial

import numpy as np
import pytest
import unshade
from unshade.imaging import filters
from unshade.imaging.encoding import FLOAT, Encoding
from unshade.material import perspective
from unshade.material.plane import find_corners
from unshade.material.straighten import plan

from datagen import lighting, stage, surfaces
from datagen.frames import read_frame
from datagen.materials.families import FAMILIES
from datagen.materials.fields import Canvas
from datagen.shot import Camera, Shot
from tests.support.walls import View, masonry, noise, slant

PATTERNS = {
    "bricks": masonry,
    "planks": partial(masonry, length=1e6 + 7, course=40, joint=3),
    "slabs": partial(masonry, length=200, course=100, joint=3),
}


def shaded(photo):
    """By a wall and by a pole."""
    y, x = np.indices(photo.shape[:2])
    shadow = (x + 0.6 * y < 250) | (np.abs(x - 0.3 * y - 350) < 15)
    return photo * (1 - 0.75 * filters.blur(shadow.astype(np.float32), 1.5))[..., None]


@pytest.mark.parametrize("name", PATTERNS)
@pytest.mark.parametrize("view", [View(25, 20, 5), View(-35, 0, 0), View(0, -30, 0), View(0, 0, -9), View(10, 35, 70)])
def test_courses_come_out_level_in_spite_of_shadows(name, view):
    corners = find_corners(shaded(view.photo(PATTERNS[name])), FLOAT, view.focal_length)
    upright = view.to_photo @ ([[0, 1, 0], [-1, 0, 0], [0, 0, 1]] if view.roll > 45 else np.eye(3))
    assert slant(upright, corners) < 1.5
    assert perspective.area(perspective.checked_corners(view.shape, corners)) > 0.35 * np.prod(view.shape)


@pytest.mark.parametrize(("name", "roll"), [("bricks", 0), ("planks", 0), ("slabs", 0), ("bricks", 90), ("bricks", 45)])
def test_a_frontal_photo_keeps_its_whole_frame(name, roll):
    assert find_corners(shaded(View(roll=roll).photo(PATTERNS[name])), FLOAT) == (0, 0, 600, 0, 600, 450, 0, 450)


def test_the_ground_before_a_wall_is_left_out():
    def wall(x, y):
        return np.where(y[..., None] < 60, masonry(x, y), np.exp(0.3 * noise(x.shape, 1.5, 3))[..., None] / 5)

    view = View(40, 0, 0)
    corners = np.reshape(find_corners(view.photo(wall).astype(np.float32), FLOAT), (4, 2))
    assert 30 < perspective.project(np.linalg.inv(view.to_photo), corners)[:, 1].max() < 80


@pytest.mark.parametrize("family", ["cracked_mud", "furrowed_bark", "flagstones", "asphalt"])
def test_no_plane_is_seen_in_an_irregular_material_or_in_its_shadows(family):
    material = FAMILIES[family](Canvas(448, np.random.default_rng(2)))
    light = (1 + 0.5 * np.tanh(448 * np.gradient(material.height, axis=0)))[..., None]
    assert find_corners(shaded((material.albedo * light).astype(np.float32)), FLOAT) is None


@pytest.mark.parametrize("shape", [(1, 1, 3), (40, 3000, 1), (64, 380, 2), (300, 300, 4)])
@pytest.mark.parametrize("value", [0, 0.5, np.nan])
def test_no_plane_is_seen_in_one_colour(shape, value):
    assert find_corners(np.full(shape, value, np.float32), FLOAT) is None


def test_the_sample_type_does_not_matter():
    view, encoding = View(20, 15), Encoding(np.dtype(np.uint8), linear=False)
    assert slant(view.to_photo, find_corners(encoding.encode(view.photo(masonry)[..., 1:2]), encoding)) < 1


@pytest.fixture(scope="module")
def wall(tmp_path_factory):
    """The generator's bricks in real Cycles: from the front, from a tilted camera, and the latter's homography."""
    material = FAMILIES["brick"](Canvas(384, np.random.default_rng(3)))
    material.height = material.height - np.median(material.height)
    sky = lighting.exposed(np.ones((8, 16, 3)))
    tilted = Camera([0.78, 0.25, 0.75], [0.5, 0.5, 0], focal=1.2, roll=4)
    frames = []
    for camera, size in ((Camera([0.5, 0.5, 20], [0.5, 0.5, 0], 20 / 0.45), (192, 128)), (tilted, (400, 300))):
        path = tmp_path_factory.mktemp("frame") / "frame.exr"
        shot = Shot([surfaces.ground(material, 256, 1.2)], camera, sky, [lighting.Sun(50, 120)], 0.7, specular=0)
        stage.render_together(shot, path, size, 4)
        frames.append(read_frame(path)["image"])
    # The picture's y runs down, so the plane's is turned over too.
    pose = tilted.rotation.T @ np.column_stack([[1, 0, 0], [0, -1, 0], np.subtract(tilted.target, tilted.position)])
    return *frames, np.array([[480, 0, -200], [0, -480, -150], [0, 0, -1]]) @ pose


def test_a_tilted_cameras_frame_comes_back_frontal_with_given_corners(wall):
    frontal, tilted, to_photo = wall
    corners = perspective.project(to_photo, (perspective.UNIT_SQUARE - 0.5) * [0.45, 0.3])
    assert plan(tilted.shape, corners).aspect == pytest.approx(1.5, rel=0.01)
    result = unshade.decompose(tilted, maps="photo", corners=corners.ravel(), size=192)["photo"]
    found, wanted = (filters.blur(np.ascontiguousarray(picture[..., 1]), 1) for picture in (result, frontal))
    assert np.corrcoef(found.ravel(), wanted.ravel())[0, 1] > 0.85


def test_a_tilted_cameras_frame_comes_back_frontal_with_automatic_corners(wall):
    _, tilted, to_photo = wall
    corners = find_corners(tilted, FLOAT)
    assert slant(to_photo, corners) < 1.5
    width, height = np.ptp(perspective.project(np.linalg.inv(to_photo), np.reshape(corners, (4, 2))), axis=0)
    result = unshade.delight(tilted, corners="auto")
    assert result.shape[1] / result.shape[0] == pytest.approx(width / height, rel=0.05)
