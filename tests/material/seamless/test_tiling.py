import numpy as np
import pytest
from unshade import decompose, delight
from unshade.imaging import filters
from unshade.material import perspective
from unshade.material.seamless import plan
from unshade.material.seamless.layout import Cut

from scripts.score_tiling import TILED, masonry, photo_of, wrap
from tests.support.reliefs import disagreement, finished, given, noise


@pytest.mark.parametrize("askew", [False, True])
@pytest.mark.parametrize("seed", [0, 4, 8, 11])
def test_cropped_bricks_come_back_regular(seed, askew):
    photo = photo_of("brick", seed, askew)
    tile = delight(photo, seamless=True)
    courses, spacing, length = masonry(tile[..., 3])
    assert courses % 2 == 0 and spacing <= 0.1 and length <= 0.15
    assert (np.divide(tile.shape, photo.shape) >= 0.6).all()


@pytest.mark.parametrize("family", ["cobblestone", "cracked_mud", "stucco"])
def test_the_wrap_is_like_any_other_line_in_every_map(family):
    for name, tile in decompose(photo_of(family, 1)[..., :3], maps=TILED, seamless=True).items():
        for step, contrast in wrap(tile):
            assert step <= 1.3 and contrast >= 0.85, name


@pytest.mark.parametrize("shape", [(150, 200), (900, 1300)])
def test_no_step_and_no_loss_of_grain_anywhere_along_the_seams(shape):
    """In a smooth picture a bare cut would be the largest step by far, at the corner too."""
    picture = 0.3 * np.exp(0.1 * noise(shape, 6))
    tile = np.log(finished(picture, seamless=True).pixels["albedo"][..., 0])
    for axis in (0, 1):
        steps, usual = np.abs(tile - np.roll(tile, 1, axis)), np.abs(np.diff(np.log(picture), axis=axis))
        assert steps.max() < 2 * usual.max()
        assert steps.mean() == pytest.approx(usual.mean(), rel=0.1)


def test_grain_is_cut_and_never_mirrored_or_faded():
    grain = np.random.default_rng(0).choice([0.2, 0.4], (200, 260))
    maps = finished(grain, seamless=True)
    tile = maps.pixels["albedo"][..., 0]
    detail = tile - filters.blur(tile, 3, True)
    assert min(np.sqrt(np.square(detail).mean(axis)).min() for axis in (0, 1)) > 0.85 * detail.std()
    left, top = np.rint(perspective.project(maps.to_photo, [0, 0])).astype(int)
    crop = grain[top : top + tile.shape[0], left : left + tile.shape[1]]
    assert ((tile > 0.3) == (crop > 0.3)).mean() > 0.9
    assert maps.periodic and maps.aspect == pytest.approx(tile.shape[1] / tile.shape[0], rel=0.01)


def test_seams_follow_the_gaps():
    rng = np.random.default_rng(3)
    distances = np.linalg.norm(np.dstack(np.mgrid[:300, :300])[:, :, None] - rng.uniform(0, 300, (90, 2)), axis=3)
    nearest = np.partition(distances, 1, 2)
    rise = np.minimum(nearest[..., 1] - nearest[..., 0], 6).astype(np.float32) / 2
    indices = Cut(
        layout := plan(given(np.full_like(rise, 0.3), rise)), rise.shape, layout.tile_shape(rise.shape)
    ).indices
    sources = indices(*map(np.arange, layout.tile_shape(rise.shape)))
    is_gap = filters.blur(rise, 1.5).ravel()[sources] < 2.5
    is_cut = np.diff(sources) != 1
    assert (is_gap[:, 1:] | is_gap[:, :-1])[is_cut].mean() > 0.75 and is_gap.mean() < 0.5


def test_blotches_and_gradients_are_evened_out():
    y, x = np.mgrid[:300, :400]
    light = 0.8 * x / 400 + 0.5 * np.exp(-((x - 150) ** 2 + (y - 170) ** 2) / (2 * 70**2))
    tile = np.log(finished(0.2 * np.exp(light + 0.15 * noise(x.shape, 1.5)), seamless=True).pixels["albedo"][..., 0])
    assert filters.blur(tile, 20, True).std() < 0.1 * light.std()
    assert tile.std() == pytest.approx(0.15, rel=0.08)


def test_a_large_chequer_is_not_taken_for_blotches():
    y, x = np.mgrid[:330, :360]
    chequer = np.where((y // 110 + (x + 30) // 120) % 2, 0.6, 0.06) * np.exp(0.05 * noise(x.shape, 1))
    tile = finished(chequer, seamless=True).pixels["albedo"]
    assert tile.shape[:2] == pytest.approx((220, 240), abs=1)
    assert np.quantile(np.abs(np.log(tile / np.where(tile > 0.2, 0.6, 0.06))), 0.95) < 0.15


def test_a_pattern_along_one_axis_keeps_its_rhythm():
    ribs = np.tile(3 * np.sin(2 * np.pi * np.arange(400) / 47), (260, 1))
    maps = finished(0.3 * np.exp(0.1 * noise(ribs.shape, 1)), ribs, ("height",), seamless=True)
    count = maps.pixels["height"].shape[1] / 47
    assert abs(count - round(count)) < 0.04


def test_threads_too_fine_for_the_guide_stay_in_step():
    y, x = np.mgrid[:1300, :1700]
    cloth = 0.3 + 0.05 * (np.sin(2 * np.pi * x / 7) + np.sin(2 * np.pi * y / 6) + noise(x.shape, 4))
    rows, columns, _ = finished(cloth, seamless=True).pixels["albedo"].shape
    assert rows % 6 == 0 and columns % 7 == 0


@pytest.mark.parametrize("choice", [{}, {"size": 200}, {"size": 512, "square": True}])
def test_sloping_courses_are_levelled_and_their_normals_with_them(choice):
    y, x = np.mgrid[:300, :380]
    rise = 2 * np.sin(2 * np.pi * (y - 0.04 * x) / 29) + 0.3 * noise(x.shape, 4)
    maps = finished(0.3 + 0.03 * rise, rise, ("albedo", "normal", "height"), seamless=True, **choice)
    albedo = maps.pixels["albedo"][..., 0]
    assert albedo.mean(1).std() > 0.95 * albedo.std() and disagreement(maps) < 0.15
    rows, columns = albedo.shape
    at = perspective.project(maps.to_photo, np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))) + 0.5) - 0.5
    assert np.corrcoef(filters.sample(rise, at[..., 0], at[..., 1]).ravel(), albedo.ravel())[0, 1] > 0.95
