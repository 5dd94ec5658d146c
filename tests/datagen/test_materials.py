"""Seeded properties of the fields, and of every family."""

import numpy as np
import pytest

from datagen.materials import art, heaps
from datagen.materials.families import FAMILIES
from datagen.materials.fields import Canvas, blur, linear, sample, srgb
from datagen.materials.weathering import weathered

SEEDS = range(4)


def canvas(seed, size=128):
    return Canvas(size, np.random.default_rng(seed))


def seam(field):
    """The step across the edge of the square, against the largest between neighbouring rows or columns within it."""
    steps = [np.abs(field - np.roll(field, 1, axis)).mean(1 - axis) for axis in (0, 1)]
    return max(step[0] / step[1:].max() for step in steps)


@pytest.mark.parametrize("seed", SEEDS)
def test_noise_is_standard_and_tiles(seed):
    field = canvas(seed).noise(3 + 10 * seed, seed / 4)
    assert (field.mean(), field.std()) == pytest.approx((0, 1), abs=1e-4)
    assert seam(field) < 1.2


@pytest.mark.parametrize("share", [0.05, 0.3, 0.8])
def test_patches_cover_their_share(share):
    assert canvas(0).patches(6, share, soft=0.01).mean() == pytest.approx(share, abs=0.02)


def test_parameters_are_gaussian_in_the_logarithm_and_cut():
    c = canvas(0, 1)
    logs = np.log([c.vary(5, 0.3) / 5 for _ in range(3000)])
    assert (logs.mean(), logs.std(), np.abs(logs).max()) == pytest.approx((0, 0.288, 0.6), abs=0.015)


@pytest.mark.parametrize("seed", SEEDS)
def test_cells_and_courses_cut_the_square_into_pieces(seed):
    c = canvas(seed)
    for cells, count in ((c.cells(5, wobble=0), 25), (c.courses(3, 6, uneven=seed / 3, wobble=0), 18)):
        assert len(np.unique(cells.index)) == count
        is_border = (cells.index != np.roll(cells.index, 1, 0)) | (cells.index != np.roll(cells.index, 1, 1))
        assert -1e-6 <= cells.edge.min() <= cells.edge[is_border].max() < 1.5 / c.size


def test_sample_reads_back_and_repeats_and_blur_keeps_the_mean():
    c = canvas(1)
    field = c.noise(9) + 2
    np.testing.assert_allclose(sample(field, c.x - 1, c.y + 2), field, atol=1e-3)
    assert blur(field, 0.05).mean() == pytest.approx(2, abs=1e-4)
    assert blur(field, 0.05).std() < 0.5


def test_srgb_is_the_standard_curve():
    values = np.linspace(0, 1, 256)
    assert linear(np.array(0.5)) == pytest.approx(0.21404, abs=1e-5)
    np.testing.assert_allclose(srgb(linear(values)), values, atol=1e-6)


@pytest.mark.parametrize("draw", list(dict.fromkeys(art.MARKS)), ids=lambda draw: draw.__name__)
def test_marks_are_masks(draw):
    masks = np.array([draw(canvas(seed)) for seed in SEEDS])
    assert 0 <= masks.min() < masks.max() <= 1
    assert 0.01 < masks.mean() < 0.9


def test_the_roughest_stones_keep_their_colour():
    stones = [heaps.stones(canvas(seed, 16), 0.3, 1, np.full((1, 3), 0.4)) for seed in range(100)]
    assert max(heap.tint[:, 3].max() for heap in stones) == 1
    assert all((heap.tint[:, :3] == 0.4).all() for heap in stones)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_is_sound_and_follows_its_seed(name):
    first, again, other = (weathered(c, FAMILIES[name](c)) for c in (canvas(1, 64), canvas(1, 64), canvas(2, 64)))
    np.testing.assert_equal([first.albedo, first.height], [again.albedo, again.height])
    np.testing.assert_equal([heap.points for heap in first.heaps], [heap.points for heap in again.heaps])
    assert not np.allclose(first.albedo, other.albedo)
    for material in (first, other):
        assert (material.albedo.shape, material.height.shape) == ((64, 64, 3), (64, 64))
        assert material.albedo.std() > 0
        assert np.ptp(material.height) < 0.6
        assert np.min(material.roughness) > 0
        for heap in material.heaps:
            assert np.isfinite(heap.points).all()
            assert heap.tint.min() > 0
