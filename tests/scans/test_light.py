"""The light that is found on a ball, with the shipped network."""

from dataclasses import replace

import numpy as np
import pytest
import unshade
from unshade.scans.atlas import Texture
from unshade.scans.delighting import DelitScan
from unshade.scans.scan import Scan, perpendiculars

from tests.support.scans import CELL, SRGB, SUN, Ball, daylight, error_left, stone

BALL = Ball()


def delit(ball, scan=None, texture=None, **options):
    return DelitScan(scan or ball.scan, [texture or ball.texture], unshade.delight, **options).texture(0)


@pytest.fixture(scope="module")
def albedo():
    return delit(BALL)


def painted(where, tint):
    return lambda points: stone(points) * np.where(where(points)[..., None], tint, 1)


PAINTS = {
    "dark base": painted(lambda p: p[..., 2] < -0.2, 0.3),
    "pale top": painted(lambda p: p[..., 2] < 0.6, 0.35),
    "black shorts": painted(lambda p: np.abs(p[..., 2] + 0.1) < 0.25, 0.08),
    "moss": painted(lambda p: p[..., 1] > 0.2, (0.3, 0.5, 0.15)),
}


def test_the_light_goes_and_a_level_card_keeps_its_value(albedo):
    assert BALL.error(albedo) < 0.15
    top = BALL.is_island & (BALL.places[..., 2] > 0.99)
    np.testing.assert_allclose(albedo[top].mean(0), BALL.pixels[top].mean(0), rtol=0.04)


@pytest.mark.parametrize("paint", PAINTS)
def test_paint_that_follows_the_shape_survives(paint):
    ball = Ball(PAINTS[paint], steps=16, cell=64)
    result = delit(ball)
    truth, found = (np.log(each[ball.is_island].mean(1) / 255 + 0.02) for each in (ball.truth, result))
    assert ball.error(result) < 0.25
    assert np.polyfit(truth, found, 1)[0] > 0.85


@pytest.mark.parametrize("paint", PAINTS)
def test_an_unlit_scan_stays_as_it_is(paint):
    ball = Ball(PAINTS[paint], np.ones_like, steps=16)
    assert np.abs(delit(ball) / 255 - ball.pixels / 255)[ball.is_island].mean() < 0.01


def test_the_shadow_of_something_that_was_not_scanned_goes():
    def behind_a_pole(points):
        sunlight = np.maximum(points @ SUN, 0)[..., None] * [0.95, 0.85, 0.7]
        return (
            daylight(points)
            - sunlight * np.interp(np.abs(points @ perpendiculars(SUN)[0] - 0.1), (0.2, 0.26), (1, 0))[..., None]
        )

    ball = Ball(light=behind_a_pole, steps=16, cell=96)
    result, shadow = delit(ball), ball.is_island & (ball.light(ball.places) < 0.5 * daylight(ball.places)).all(2)
    kept = result.sum(2) / ball.truth.sum(2)
    assert ball.error(result) < 0.25
    assert kept[shadow].mean() == pytest.approx(np.median(kept[ball.is_island]), rel=0.06)


def test_how_the_vertices_are_split_and_where_the_scan_is_does_not_matter(albedo):
    """Each triangle has vertices of its own and flat normals, and lies in the coordinates of a map."""
    corners = BALL.points[BALL.triangles]
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals = np.repeat((faces / np.linalg.norm(faces, axis=1, keepdims=True))[:, None], 3, 1)
    points = corners.reshape(-1, 3).astype(np.float64) * 8 + (4e5, 5e6, 100)
    soup = replace(BALL.scan, points=points, triangles=np.arange(len(points)).reshape(-1, 3), normals=normals)
    assert np.abs(delit(BALL, soup).astype(int) - albedo)[BALL.is_island].mean() < 1


def test_a_scan_may_lie_upside_down():
    assert BALL.error(delit(BALL, replace(BALL.scan, points=BALL.points * (1, -1, -1)))) < 0.15


def test_strength_scales_the_log_gain(albedo):
    half, whole, photo = (
        SRGB.decode(each[BALL.is_island]) for each in (delit(BALL, strength=0.5), albedo, BALL.pixels)
    )
    np.testing.assert_allclose(half, np.sqrt(whole * photo), rtol=0.03)


def test_mirrored_uvs_take_the_light_of_one_half():
    """The half with y below 0 is all that was baked, and the other half wears it too."""
    scan, is_baked = BALL.scan, BALL.points[BALL.triangles].mean(1)[:, 1] < 0
    triangles, uv = scan.triangles[is_baked], scan.uv[is_baked]
    mirrored = Scan(
        np.concatenate([scan.points, scan.points * (1, -1, 1)]),
        np.concatenate([triangles[:, ::-1] + len(scan.points), triangles]),
        np.zeros(2 * len(triangles), int),
        np.concatenate([uv[:, ::-1], uv]),
    )
    used = BALL.is_island & (BALL.places[..., 1] < 0)
    assert error_left(delit(BALL, mirrored)[used], BALL.pixels[used], BALL.truth[used]) < 0.15


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("level", [0, 0.4])
def test_one_triangle_of_one_colour_comes_back_as_it_was(dtype, level):
    uv = np.float32([[[0, 0], [1, 0], [0, 1]]])
    scan = Scan(np.eye(3), np.array([[0, 1, 2]]), np.zeros(1, int), uv)
    encoding = replace(SRGB, dtype=np.dtype(dtype))
    pixels = encoding.encode(np.full((CELL, CELL, 1), level, np.float32))
    result = DelitScan(scan, [Texture(pixels, encoding), Texture(pixels, encoding)], unshade.delight)
    for number in (0, 1):  # no face lies on the second
        np.testing.assert_allclose(result.texture(number), pixels, rtol=0.01)


def test_a_shadow_on_flat_ground_goes_though_the_mesh_explains_none_of_it():
    square, triangles = (
        np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float32),
        np.array([[0, 1, 2], [0, 2, 3]]),
    )
    x, y = np.mgrid[0:1:192j, 0:1:192j]
    truth = np.float32(stone(np.dstack([x, y, x * 0]) * 4))
    shade = np.interp(x + 0.5 * y + 0.03 * np.sin(20 * y), (0.85, 0.88), (0, 1))[..., None]
    lit = SRGB.encode(np.float32(truth * (1 - shade * [0.8, 0.76, 0.68])))
    scan = Scan(square, triangles, np.zeros(2, int), square[triangles, :2])
    assert error_left(delit(None, scan, Texture(lit, SRGB)), lit, SRGB.encode(truth)) < 0.2
