from pathlib import Path

import numpy as np
import pytest
import unshade
from PIL import Image, ImageDraw
from unshade.imaging import filters
from unshade.imaging.encoding import Encoding
from unshade.material.repair import repair
from unshade.pipeline import surface
from unshade.pipeline.map_set import MapSet

from tests.support.walls import masonry, noise

SILHOUETTE = Path(__file__).parents[3] / "shared/bench/inputs/photo-p11-a.jpg"
SIDE = 240
Y, X = np.indices((SIDE, SIDE)) + 0.5
GRAIN = np.exp(0.05 * noise((SIDE, SIDE), 0.7))[..., None]
BRICKS, PLASTER = masonry(X, Y) * GRAIN, np.float32([0.4, 0.35, 0.3]) * GRAIN
STROKE = np.hypot(X - 124, Y - 117) < 75


def shadow(softness=1.0):
    shape = (np.hypot(X - 105, Y - 110) < 38) | (np.abs(X - 140) + np.abs(Y - 135) < 35)
    return filters.blur(shape.astype(np.float32), softness)[..., None]


def map_set(periodic=False, **pixels):
    return MapSet(pixels, {name: Encoding.of(each) for name, each in pixels.items()}, periodic, 1, np.eye(3))


def spoiled(albedo, shade, is_seen=True, periodic=False):
    """A shadow that the network either saw and left a tint and a halo of, or missed."""
    photo = albedo * (1 - shade * np.float32([0.8, 0.75, 0.65] if is_seen else [0.55, 0.5, 0.4]))
    left = albedo * (1 - shade * np.float32([0.3, 0.2, 0.1])) * (1 + 0.4 * shade * (1 - shade)) if is_seen else photo
    return map_set(periodic, albedo=left, light=photo / left, photo=photo)


def error(albedo, truth, where=STROKE):
    return np.sqrt(np.square(np.log(albedo / truth))[where].mean())


@pytest.mark.parametrize("truth", [BRICKS, PLASTER], ids=["bricks", "plaster"])
@pytest.mark.parametrize("is_seen", [True, False])
@pytest.mark.parametrize("softness", [0.6, 2, 6])
def test_a_leftover_goes_with_its_edge_and_the_joints_and_grain_stay(truth, is_seen, softness):
    maps = spoiled(truth, shadow(softness), is_seen)
    albedo = repair(maps, STROKE).pixels["albedo"]
    assert error(albedo, truth) < 0.35 * error(maps.pixels["albedo"], truth)
    found, wanted = (np.diff(np.log(each[..., 1]), axis=0)[shadow()[1:, :, 0] > 0.1] for each in (albedo, truth))
    assert np.corrcoef(found, wanted)[0, 1] > 0.93
    assert found.std() == pytest.approx(wanted.std(), rel=0.15)


def test_a_stroke_over_nothing_changes_little():
    assert error(repair(map_set(albedo=BRICKS), STROKE).pixels["albedo"], BRICKS) < 0.03


def test_every_map_follows_and_the_rest_stays_exactly():
    shade, maps = shadow(), spoiled(BRICKS, shadow())
    relief = 0.1 * np.dstack([noise((SIDE, SIDE), 1.5, seed) for seed in (1, 2)])
    normal = surface.normal(np.moveaxis(relief * (1 - 0.3 * shade) + 0.15 * shade, 2, 0))
    before = maps.pixels | {
        "normal": np.moveaxis(normal, 0, 2) / 2 + 0.5,
        "slopes": np.moveaxis(surface.slopes(normal), 0, 2),
        "roughness": 0.7 * GRAIN - 0.2 * shade,
        "shadow": maps.pixels["light"] / 2,
        "shading": np.full_like(BRICKS, 2),
    }
    copies = {name: each.copy() for name, each in before.items()}
    after, inside = repair(map_set(**before), STROKE).pixels, shade[..., 0] > 0.9
    for name, each in before.items():
        np.testing.assert_array_equal(each, copies[name])
        np.testing.assert_array_equal(*(pixels[np.hypot(X - 124, Y - 117) > 82] for pixels in (after[name], each)))
    np.testing.assert_array_equal(after["photo"], before["photo"])
    np.testing.assert_allclose(after["albedo"] * after["light"], before["photo"], rtol=1e-5)
    np.testing.assert_allclose(after["shading"] * after["shadow"], after["light"], rtol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(after["normal"] * 2 - 1, axis=2), 1, rtol=1e-5)
    assert after["roughness"][inside].mean() == pytest.approx(0.7, abs=0.02)
    for tilt in (after["normal"][inside][:, :2] * 2 - 1, after["slopes"][inside]):
        assert tilt.mean(0) == pytest.approx([0, 0], abs=0.03)
        assert tilt.std(0) == pytest.approx([0.1, 0.1], rel=0.15)


@pytest.mark.parametrize("side", [SIDE, 3 * SIDE])
def test_a_stroke_wraps_around_a_picture_that_tiles(side):
    def across_the_corner(picture):
        return np.roll(np.pad(picture, [(0, side - SIDE)] * 2 + [(0, 0)] * (picture.ndim - 2)), (-110, -125), (0, 1))

    truth, stroke = np.tile(PLASTER, (side // SIDE, side // SIDE, 1)), across_the_corner(STROKE)
    albedo = repair(spoiled(truth, across_the_corner(shadow()), periodic=True), stroke).pixels["albedo"]
    assert error(albedo, truth, stroke) < 0.02


def test_separate_strokes_are_each_repaired_also_at_the_border():
    truth, shade, stroke = (np.hstack([each[:, 110:], each]) for each in (PLASTER, shadow(), STROKE))
    assert error(repair(spoiled(truth, shade), stroke).pixels["albedo"], truth, stroke) < 0.02


def test_a_sharp_edge_leaves_no_line_in_a_large_picture():
    truth, radius = np.tile(PLASTER, (5, 5, 1)), np.hypot(*np.indices((1200, 1200), np.float32) - 600)
    albedo = repair(spoiled(truth, (300 - radius).clip(0, 1)[..., None]), radius < 380).pixels["albedo"]
    for ring in range(294, 306):
        assert abs(np.log(albedo / truth)[np.rint(radius) == ring].mean()) < 0.04


def test_a_stroke_that_ends_inside_a_shadow_leaves_no_outline_of_its_own():
    maps, stroke = spoiled(PLASTER, shadow()), STROKE & (X < 120)
    change = np.log(repair(maps, stroke).pixels["albedo"] / maps.pixels["albedo"])[100:120, 85:135, 0].mean(0)
    assert change[0] > 0.15
    assert np.abs(np.diff(change)).max() < 0.04


@pytest.mark.parametrize(("dtype", "channels"), [("uint8", 4), ("uint16", 2), ("float16", 1)])
@pytest.mark.parametrize("white", [np.uint8(255), np.uint16(65535), np.float32(1), np.int64(1)])
def test_any_sample_type_works_and_alpha_stays(dtype, channels, white):
    encoding, colours = Encoding.of(np.zeros(1, dtype)), 3 if channels == 4 else 1
    left = np.dstack([(PLASTER * (1 - 0.4 * shadow()))[..., :colours], X > 20])[..., :channels].astype(np.float32)
    left[X <= 20] *= channels == 1
    before = encoding.encode(left)
    after = repair(map_set(albedo=before), STROKE * white).pixels["albedo"]
    np.testing.assert_array_equal(after[..., colours:], before[..., colours:])
    assert error(encoding.decode(after[..., :colours]) + 1e-9, PLASTER[..., :colours]) < 0.03


@pytest.mark.parametrize("shape", [(1, 1), (1, 90), (3, 3), (20, 20), (90, 90)])
@pytest.mark.parametrize("value", [0, 0.5])
def test_a_dab_on_one_colour_changes_nothing(shape, value):
    stroke, albedo = np.zeros(shape, bool), np.full((*shape, 3), value, np.float32)
    stroke[0, 0] = True
    assert repair(map_set(albedo=albedo), stroke).pixels["albedo"] == pytest.approx(albedo, abs=1e-4)


def test_painting_everything_says_that_nothing_was_done():
    maps = spoiled(BRICKS, shadow())
    result = repair(maps, np.ones((SIDE, SIDE), bool))
    np.testing.assert_array_equal(result.pixels["albedo"], maps.pixels["albedo"])
    assert "surroundings" in result.notes[0]


def test_strokes_of_another_size_are_refused():
    with pytest.raises(ValueError, match="height × width"):
        repair(map_set(albedo=BRICKS), STROKE[1:])


@pytest.mark.skipif(not SILHOUETTE.exists(), reason="the benchmark's photos are not beside the checkout")
def test_a_real_silhouette_goes_with_one_rough_stroke():
    photo, unshadowed = (np.asarray(Image.open(SILHOUETTE.with_stem(f"photo-p11-{take}"))) for take in "ab")
    stroke = Image.new("L", photo.shape[1::-1])
    ImageDraw.Draw(stroke).line(
        [(150, 200), (420, 215), (640, 320), (620, 390), (340, 350), (300, 260), (520, 300)], 255, 135, "curve"
    )
    decode = Encoding.of(photo).decode
    shade = filters.blur(np.log(decode(unshadowed) / decode(photo))[..., 1], 2)
    near = filters.blur((shade > 0.7).astype(np.float32), 4)
    inside, outside = ((near > low) & (near < low + 0.15) for low in (0.6, 0.25))
    before, after = (np.log(decode(unshade.delight(photo, fix=fix))) for fix in (None, np.asarray(stroke)))
    step, step_before = (np.abs(each[inside].mean(0) - each[outside].mean(0)).max() for each in (after, before))
    assert step < min(0.03, step_before / 2)
    difference = after - np.log(decode(unshadowed))
    assert difference[near > 0.9].mean(0) == pytest.approx(difference[near < 0.1].mean(0), abs=0.08)


@pytest.mark.parametrize("is_seen", [True, False])
def test_another_material_beside_the_flaw_does_not_bleed_into_it(is_seen):
    truth = np.where(Y[..., None] < 66, np.float32([0.04, 0.1, 0.02]) * GRAIN, PLASTER)
    albedo = repair(spoiled(truth, shadow(), is_seen), STROKE).pixels["albedo"]
    assert error(albedo, truth) < 0.04
