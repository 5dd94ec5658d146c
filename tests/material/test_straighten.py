import subprocess
import sys

import numpy as np
import pytest
from unshade.imaging.encoding import FLOAT, Encoding
from unshade.material import perspective
from unshade.material.straighten import plan, warp

from tests.support.walls import View, noise

SHAPE = (3000, 4000)
QUAD = [40, 10, 170, 25, 195, 140, 5, 150]  # in 150 × 200


def errors(views, rng, click_error, is_stated):
    for view in views:
        width, height = rng.uniform(900, 1900, 2)
        corners = view.corners(width, height) + rng.normal(0, click_error, (4, 2))
        found = plan(SHAPE, corners, view.focal_length if is_stated else None)
        assert found.shape[1] / found.shape[0] == pytest.approx(found.aspect, rel=0.002)
        yield abs(found.aspect * height / width - 1)


@pytest.mark.parametrize(("click_error", "share"), [(0, 1), (2, 0.97)])
def test_the_corners_alone_give_the_true_aspect(click_error, share):
    rng = np.random.default_rng(0)
    turns = rng.uniform([12, 12, 0], [45, 40, 8], (100, 3)) * rng.choice([-1, 1], (100, 3))
    views = [View(*turn, rng.uniform(24, 70), SHAPE) for turn in turns]
    assert np.quantile(list(errors(views, rng, click_error, is_stated=False)), share) < 0.05


def test_with_one_pair_of_sides_parallel_the_stated_focal_length_decides():
    rng = np.random.default_rng(1)
    views = [View(*rng.permutation([rng.uniform(-50, 50), 0]), 0, rng.uniform(24, 100), SHAPE) for _ in range(100)]
    assert max(errors(views, rng, 2, is_stated=True)) < 0.05


def test_with_nothing_to_go_by_a_usual_lens_is_assumed():
    views = [View(0, 25, 0, focal_length, SHAPE) for focal_length in (26, 28, 35)]
    assert max(errors(views, np.random.default_rng(2), 2, is_stated=False)) < 0.05


def test_the_corners_overrule_the_focal_length_of_a_cropped_photo():
    corners = View(35, 25, 0, 52, SHAPE).corners(1800, 1200)
    assert plan(SHAPE, corners, focal_length=26).aspect == pytest.approx(1.5, rel=0.02)


def test_roughly_dragged_corners_are_not_read_as_a_steep_view_through_a_long_lens():
    corners = View(8, 0, 0, 28, SHAPE).corners(3000, 2000) + np.array([[40, 0], [40, 0], [-40, 0], [-40, 0]])
    assert plan(SHAPE, corners).aspect == pytest.approx(1.5, rel=0.05)


def test_the_result_keeps_the_detail_and_does_not_outgrow_the_photo():
    assert plan(SHAPE, View(0, 40, 0, 28, SHAPE).corners(1500, 1000), 28).shape == pytest.approx((1000, 1500), abs=10)
    assert np.prod(plan(SHAPE, [1500, 0, 2500, 0, 4000, 3000, 0, 3000]).shape) <= 1.001 * np.prod(SHAPE)


@pytest.mark.parametrize(
    ("corners", "cause"),
    [
        (QUAD[:6], "6 numbers"),
        ("left", "eight numbers"),
        ([np.nan, *QUAD[1:]], "finite"),
        ([40, 10, 170, 25, 5, 150, 195, 140], "crossed"),
        ([40, 10, 5, 150, 195, 140, 170, 25], "counter-clockwise"),
        ([0, 0, 50, 50, 100, 100, 0, 140], "collinear"),
        ([0, 0, 40, 40, 80, 80, 120, 120], "collinear"),
        ([0, 0, 190, 0, 60, 50, 0, 140], "concave.*third"),
        ([*QUAD[:2], 205, *QUAD[3:]], r"second corner \(205, 25\) is outside"),
        ([0, 0, 1, 0, 1, 1, 0, 1], "too close"),
        ([0, 0, 190, 0, 190, 5, 0, 5], "too close"),
        ([0, 0, 0, 0, 100, 100, 0, 100], "same point"),
    ],
)
def test_bad_corners_are_refused_with_their_cause(corners, cause):
    with pytest.raises(ValueError, match=cause):
        plan((150, 200), corners)


def test_the_geometry_loads_no_compiled_library_but_numpy():
    code = "import sys, unshade.material.straighten; assert not {'pyvips', 'PIL', 'onnxruntime'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", ">u2", "float16", "float32", "float64"])
@pytest.mark.parametrize("channels", [(), (1,), (2,), (3,), (4,)])
def test_the_photos_own_corners_give_the_photo(dtype, channels):
    values = np.random.default_rng(0).uniform(0.1, 1, (50, 70, *channels))
    pixels = (values if "f" in dtype else values * 255).astype(dtype)
    view = plan(pixels.shape, [0, 0, 70, 0, 70, 50, 0, 50])
    result = warp(pixels, Encoding(pixels.dtype, "f" in dtype), view.to_photo, view.shape)
    assert result.dtype == pixels.dtype
    np.testing.assert_allclose(result.astype(float), pixels.astype(float), atol=1e-4)


def test_a_boolean_mask_stays_boolean_and_in_place():
    mask = np.zeros((60, 80), bool)
    mask[20:40, 30:60] = True
    np.testing.assert_array_equal(warp(mask, FLOAT, np.diag([2.0, 2, 1]), (30, 40)), mask[::2, ::2], strict=True)


@pytest.mark.parametrize("scale", [0.5, 1, 2.3])
def test_each_pixel_shows_the_place_that_the_homography_gives(scale):
    ramps = np.dstack([*np.indices((400, 500))[::-1] + 0.5, np.ones((400, 500))]).astype(np.float32)
    to_photo = np.array([[scale, 0.1, 20], [0, scale, 30], [1e-3, 0, 1]])
    wanted = perspective.project(to_photo, np.dstack(np.indices((120, 160))[::-1] + 0.5))
    assert warp(ramps, FLOAT, to_photo, (120, 160))[..., :2] == pytest.approx(wanted, abs=0.05)


def test_stripes_too_fine_for_the_result_become_their_mean_light():
    stripes = np.tile(np.uint8([0, 255]), (300, 150))
    result = warp(stripes, Encoding.of(stripes), np.diag([2.7, 1, 1]), (100, 100))
    assert result[:, 3:] == pytest.approx(188, abs=3)


def test_neither_the_frame_nor_a_transparent_part_leaves_a_rim():
    pixels = np.full((150, 200, 4), 200, np.uint8)
    pixels[50:90, 60:120] = 0
    view = plan(pixels.shape, [0, 0, 200, 20, 200, 150, 10, 150])
    result = warp(pixels, Encoding.of(pixels), view.to_photo, view.shape)
    assert (result[..., 3] == 0).mean() > 0.05
    assert result[result[..., 3] > 0][:, :3] == pytest.approx(200, abs=1)


def test_a_highlight_does_not_ring_below_black():
    light = np.full((150, 200), 0.01, np.float32)
    light[70:80, 90:100] = 1000
    view = plan(light.shape, QUAD)
    assert warp(light, FLOAT, view.to_photo, view.shape).min() > 0


def test_a_periodic_picture_wraps():
    field = noise((64, 96), 2)
    shifted = warp(field, FLOAT, np.array([[1.0, 0, 50], [0, 1, -20], [0, 0, 1]]), field.shape, periodic=True)
    assert shifted == pytest.approx(np.roll(field, (20, -50), (0, 1)), abs=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("channels", [1, 4])
@pytest.mark.parametrize("broken", [np.nan, np.inf, -np.inf])
def test_a_broken_pixel_takes_the_value_around_it_and_does_not_spread(broken, channels):
    pixels = np.full((150, 200, channels), 0.5, np.float32)
    pixels[70, 100, 0], pixels[:60, :90, 3:] = broken, 0
    view = plan(pixels.shape, QUAD)
    assert np.allclose(warp(pixels, FLOAT, view.to_photo, view.shape)[..., :3], 0.5)
