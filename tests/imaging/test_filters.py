import numpy as np
import pytest
from unshade.imaging import filters


@pytest.mark.parametrize("sigma", [0.8, 2, 5, 14])
def test_a_blur_has_its_standard_deviation_and_keeps_the_sum(sigma):
    line = np.zeros((4, 201), np.float32)
    line[:, 100] = 1
    spread = filters.blur(line, sigma)[0]
    assert spread.sum() == pytest.approx(1, rel=0.05)
    assert np.sqrt(np.average((np.arange(201) - 100) ** 2, weights=spread)) == pytest.approx(sigma, rel=0.15)


def test_spreading_bridges_a_gap_without_a_jump():
    values, weights = np.zeros((2, 40, 100), np.float32)
    values[:, -5:] = weights[:, -5:] = weights[:, :5] = 1
    bridge = filters.spread(values, weights, 1)[20]
    assert bridge[[0, 50, -1]] == pytest.approx([0, 0.5, 1], abs=0.05)
    assert np.abs(np.diff(bridge)).max() < 0.06


def test_a_median_drops_a_thin_line_and_keeps_a_step():
    step = np.tile(np.float32(np.arange(30) >= 20), (10, 1))
    np.testing.assert_array_equal(filters.median(step + (np.arange(30) == 6), 2), step)


def test_sampling_is_exact_on_a_ramp():
    x, y = np.random.default_rng(0).uniform(0, 9, (2, 50))
    assert filters.sample(np.indices((10, 12), np.float32), x, y) == pytest.approx(np.stack([y, x]), abs=1e-4)
