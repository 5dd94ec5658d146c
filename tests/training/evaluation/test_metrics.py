import json

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from datagen.dataset import DatasetError
from training.evaluation import detection, iiw, metrics


def grey(*rows):
    return np.repeat(np.array(rows, np.float32)[..., None], 3, 2)


def test_mse_fits_one_scale_and_leaves_the_sky_out():
    # The best scale is 0.4, which misses both pixels by 0.2.
    assert metrics.mse(grey([1, 1, 9]), grey([0.2, 0.6, 0]), np.array([[True, True, False]])) == approx(0.04)


def test_lmse_forgives_a_wrong_scale_except_where_it_changes():
    truth, valid = np.full((2, 20, 3), 0.5, np.float32), np.ones((2, 20), bool)
    estimate = truth * grey([1] * 10 + [3] * 10)
    # Of 19 windows, one holds 0.5 and 1.5. Scaled by 0.4, those miss by 0.3 and 0.1.
    assert metrics.lmse(estimate, truth, valid) == approx(0.05 / 19)
    assert metrics.mse(estimate, truth, valid) == approx(0.05)


def test_dssim_of_a_flat_picture_against_a_checkerboard():
    truth = grey(*(0.4 + 0.2 * (np.indices((64, 64)).sum(0) % 2)))
    # The means agree, and the variance is 0.01, so SSIM is C2 / (0.01 + C2).
    expected = (1 - 0.0009 / 0.0109) / 2
    assert metrics.dssim(np.ones_like(truth), truth, np.ones((64, 64), bool)) == approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_no_measure_sees_the_scale_or_the_sky(seed):
    rng = np.random.default_rng(seed)
    (estimate, truth), valid = rng.random((2, 30, 40, 3), np.float32), rng.random((30, 40)) > 0.3
    other = np.where(valid[..., None], estimate * rng.uniform(0.2, 3), 7).astype(np.float32)
    for measure in (metrics.mse, metrics.lmse, metrics.dssim):
        assert measure(other, truth, valid) == approx(measure(estimate, truth, valid), rel=1e-4)
        assert measure(truth / 2, truth, valid) == approx(0, abs=1e-6)


def test_errors_are_taken_in_srgb_below_the_ceiling():
    truth = grey(*[[0.21404, 5] * 6] * 12)  # 0.5 and 1, once clipped and encoded
    assert metrics.errors(np.ones_like(truth), truth, np.ones((12, 12), bool)).mse == approx(0.0625, abs=1e-5)


def test_shadow_overlap():
    valid = np.array([[True] * 4 + [False]])
    assert metrics.shadow_overlap(grey([0.2, 0.6, 0.7, 1, 0]), grey([0.5, 1, 0.3, 0.9, 0]), valid) == (1, 3)


def judgements(*comparisons):
    places = [(0.1, True), (0.3, True), (1, True), (0.6, False)]
    keys = ("point1", "point2", "darker", "darker_score")
    return {
        "intrinsic_points": [{"id": n, "x": x, "y": 0.5, "opaque": opaque} for n, (x, opaque) in enumerate(places)],
        "intrinsic_comparisons": [dict(zip(keys, comparison, strict=True)) for comparison in comparisons],
    }


def test_whdr_weighs_the_usable_judgements():
    albedo = grey([0.5, 0.54, 0, 0.2])
    right = [(0, 1, "E", 1), (0, 2, "2", 0.5), (2, 1, "1", 1.5)]
    unusable = [(0, 3, "1", 9), (0, 1, None, 9), (0, 1, "1", None), (0, 1, "1", -1)]
    assert iiw.whdr(albedo, judgements(*right, (0, 1, "1", 1), *unusable)) == approx(0.25)
    assert iiw.whdr(albedo, judgements(*unusable)) is None


def test_an_iiw_folder_is_scored_in_linear_light_beside_the_photo(tmp_path):
    with pytest.raises(DatasetError, match="holds no"):
        iiw.score({}, tmp_path)
    for number, comparison in enumerate([(0, 1, "1", 1), (0, 2, "E", 3), (0, 2, "2", 1)]):
        # 128 and 136 are 6% apart as stored, and 14% in linear light.
        Image.fromarray(grey([128, 136, 0, 50]).astype(np.uint8)).save(tmp_path / f"{number}.png")
        (tmp_path / f"{number}.json").write_text(json.dumps(judgements(comparison)))
    assert iiw.score({"flat": np.ones_like}, tmp_path) == approx({"do nothing": 1 / 3, "flat": 2 / 3})
    (tmp_path / "1.json").write_text("{}")
    with pytest.raises(DatasetError, match=r"1\.json does not hold"):
        iiw.score({}, tmp_path)


def test_detections_match_once_by_label_and_overlap():
    def found(label, x):
        return detection.Found(label, x, np.array([x, 0.5, 0.2, 0.2]))

    before = [found("car", 0.2), found("car", 0.23), found("bus", 0.5), found("car", 0.8)]
    after = [found("car", 0.24), found("truck", 0.5), found("car", 0.9)]  # the last overlaps by a third
    assert [(a.confidence, b.confidence) for a, b in detection.matched(before, after)] == [(0.23, 0.24)]
    assert detection.matched([], after) == detection.matched(before, []) == []
