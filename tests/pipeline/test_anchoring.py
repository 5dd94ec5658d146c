import numpy as np
import pytest
from unshade.pipeline.anchoring import drift


@pytest.mark.parametrize("seed", range(3))
def test_a_shadows_mark_goes_and_a_second_material_stays(seed):
    rows, columns = np.indices((240, 300))
    is_tile, is_shaded = columns > 150, np.hypot(rows - 120, columns - 150) < 70
    log_albedo = np.where(is_tile, np.array([0.5, -0.3, -0.6])[:, None, None], 0)
    log_gain = np.stack([1.5 * is_shaded] * 3)
    truth = 0.8 - 0.4 * is_tile + np.random.default_rng(seed).normal(0, 0.03, rows.shape)
    roughness = (truth + 0.15 * is_shaded)[None]
    error = (roughness - drift(*(p.astype(np.float32) for p in (roughness, log_gain, log_albedo - log_gain)), False))[
        0
    ] - truth
    assert np.abs(error[np.hypot(rows - 120, columns - 150) < 45]).mean() < 0.015
    assert np.abs(error[:, np.r_[:50, 250:300]]).mean() < 0.01
