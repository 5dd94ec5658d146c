import numpy as np
import pytest
import unshade
from scipy.ndimage import binary_erosion
from unshade.imaging.encoding import Encoding
from unshade.pipeline.photo import Photo
from unshade.relighting.depth import inverse_depth_of, seems_inverted
from unshade.relighting.features import shape_of
from unshade.relighting.shading import Shading

from tests.support.corner import END, GROUND, LEFT_SUN, NORMALS, RIGHT_SUN, SIDE, SKY, corner, photo_of

DEPTH, PARTS = corner()
NEAR = np.where(PARTS == SKY, 0, 1 / DEPTH)
RNG = np.random.default_rng(0)


def inside(parts, part):
    return binary_erosion(parts == part, iterations=4)


def levels(shading, parts=PARTS):
    return np.array([np.median(shading[inside(parts, part)]) for part in (GROUND, SIDE, END)])


@pytest.mark.parametrize(("degrees", "pitch"), [(65, 0), (40, -12), (90, 20)])
def test_normals_are_found_in_level_axes_however_the_camera_is_held(degrees, pitch):
    depth, parts = corner(degrees=degrees, pitch=pitch)
    normals = shape_of(inverse_depth_of(depth), degrees).features[:3].transpose(1, 2, 0)
    assert (np.abs(normals - NORMALS[parts]).max(2) < 0.02).mean() > 0.99


def test_the_sun_lights_what_faces_it_and_level_ground_keeps_its_value():
    right, left = (unshade.render_shading(DEPTH, sun) for sun in (RIGHT_SUN, LEFT_SUN))
    assert right.shape == (*DEPTH.shape, 3) and right.dtype == np.float32
    assert (right[PARTS == SKY] == 1).all()
    assert levels(right)[:2] == pytest.approx([1, 0.8 * 0.8 / 0.6 + 0.2], rel=0.2)
    assert levels(left)[GROUND] == pytest.approx(1, rel=0.2) and 0.05 < levels(left)[SIDE] < 0.4


def test_the_network_darkens_the_ground_beside_a_wall():
    shading = unshade.render_shading(DEPTH, [0, 1, 0, 0, 0, 0]).mean(2)
    ground = shading[200][inside(PARTS, GROUND)[200]]
    assert ground[:20].mean() < 0.95 * ground[-100:].mean()


def test_a_warm_sun_leaves_blue_shade():
    shading = unshade.render_shading(DEPTH, [*LEFT_SUN[:3], 0.85, 0.75, 0.6])
    red, _, blue = np.median(shading[PARTS == SIDE], 0)
    assert blue > 1.1 * red


def test_a_sun_below_the_horizon_is_raised():
    below, level = (unshade.render_shading(DEPTH, [1, y, 0, 0.8, 0.8, 0.8]) for y in (-0.5, 0))
    assert np.abs(below - level).max() < 0.01 and level.max() < 8


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_unit_does_not_matter(unit):
    scaled, plain = (unshade.render_shading(DEPTH * np.float32(each), RIGHT_SUN) for each in (unit, 1))
    assert np.abs(scaled - plain).mean() < 1e-3


SAVED = {
    "millimetres, sky 0": (np.where(PARTS == SKY, 0, DEPTH * 1000).astype(np.uint16), False),
    "16 bits, sky white": (np.minimum(DEPTH * 1000, 65535).astype(np.uint16), False),
    "8 bits": (np.minimum(DEPTH * 8, 255).astype(np.uint8), False),
    "8-bit disparity": (np.rint(NEAR / NEAR.max() * 255).astype(np.uint8), True),
    "half floats": (np.where(PARTS == SKY, np.inf, DEPTH).astype(np.float16), False),
    "noise": (DEPTH * RNG.normal(1, 0.01, DEPTH.shape), False),
    "holes": (np.where(RNG.random(DEPTH.shape) < 0.1, np.nan, DEPTH), False),
}


@pytest.mark.parametrize("name", SAVED)
def test_depth_as_it_is_saved_gives_the_same_shading(name):
    depth, inverse = SAVED[name]
    shading, exact = (
        unshade.render_shading(depth, LEFT_SUN, inverse_depth=inverse),
        unshade.render_shading(DEPTH, LEFT_SUN),
    )
    assert np.abs(shading - exact)[PARTS != SKY].mean() < 0.05
    assert (shading[inside(PARTS, SKY)] == 1).all()
    assert not seems_inverted(inverse_depth_of(depth, inverse))


@pytest.mark.parametrize(("size", "degrees"), [((120, 90), 65), ((1403, 1051), 65), ((300, 400), 65), ((384, 288), 52)])
def test_size_and_a_wrong_field_of_view_matter_little(size, degrees):
    depth, parts = corner(*size, degrees)
    exact = levels(unshade.render_shading(DEPTH, RIGHT_SUN))
    assert levels(unshade.render_shading(depth, RIGHT_SUN), parts) == pytest.approx(exact, abs=0.12)


def test_shading_from_a_small_depth_map_has_the_photos_edges():
    _, parts = corner(1536, 1152)
    photo = photo_of(parts)
    shading = Shading.rendered(inverse_depth_of(DEPTH), LEFT_SUN, 65, "cpu")

    def steepest(picture):
        across = shading.over(Photo(picture, Encoding.of(picture)))[750:850, :700, 1]
        return np.median(np.diff(across).max(1))

    assert steepest(photo) > 2 * steepest(np.full_like(photo, 128))


@pytest.mark.parametrize(
    ("depth", "light", "options", "cause"),
    [
        (np.dstack([DEPTH] * 3), LEFT_SUN, {}, "height × width"),
        (np.ones((9, 9)), LEFT_SUN, {}, "no shape"),
        (np.full((9, 9), np.nan), LEFT_SUN, {}, "no shape"),
        (-DEPTH, LEFT_SUN, {}, "no shape"),
        (DEPTH, LEFT_SUN[:3], {}, "the light is"),
        (DEPTH, [0, 0, 0, 1, 1, 1], {}, "the light is"),
        (DEPTH, [0, 1, 0, 2, 1, 1], {}, "the light is"),
        (DEPTH, LEFT_SUN, {"field_of_view": 1.1}, "degrees"),
    ],
)
def test_bad_arguments_are_named(depth, light, options, cause):
    with pytest.raises(ValueError, match=cause):
        unshade.render_shading(depth, light, **options)


@pytest.mark.parametrize("seed", range(8))
def test_any_depth_gives_finite_shading(seed):
    rng = np.random.default_rng(seed)
    depth = np.exp(rng.normal(0, 3, [(2, 900), (900, 3), (5, 7), (40, 33)][seed % 4]))
    broken = rng.integers(depth.size, size=depth.size // 8)
    depth.flat[broken] = rng.choice([0, -1, np.inf, np.nan, 1e-38, 1e300], len(broken))
    shading = unshade.render_shading(depth, [*rng.normal(size=3), *rng.random(3)], inverse_depth=seed > 3)
    assert np.isfinite(shading).all() and shading.min() > 0
