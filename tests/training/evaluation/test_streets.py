"""The readers, and the scores on what they read."""

import numpy as np
import pytest
import torch
from pytest import approx
from unshade.imaging.colour import to_srgb

from datagen.dataset import DatasetError, read_index
from datagen.frames import read_frame
from training.derendernet import methods
from training.evaluation import cross_rendering, datasets, scores
from training.evaluation.pictures import resized
from training.networks.derendernet.preprocessing import normals


def test_fsvg_is_read_at_the_papers_size(fsvg_folder):
    (train,), (_,) = (datasets.views([fsvg_folder], split) for split in ("train", "validation"))
    (street,) = train()
    assert street.photo.shape == (240, 320, 3)
    assert to_srgb(street.photo[100, 10]) * 255 == approx([100, 75, 50], abs=0.01)
    assert street.disparity[100, 10] == approx((1 + 2 * 256 + 3 * 65536) / 8192)
    assert not street.valid[:40].any() and street.valid[50:].all()
    np.testing.assert_allclose(street.albedo * street.light, street.photo, 1e-5)
    assert list(scores.score({}, [street]).extras["do nothing"]) == ["albedo MSE ratio"]


def test_unusable_data_is_named(fsvg_folder, tmp_path):
    with pytest.raises(DatasetError, match="nowhere holds neither"):
        datasets.views([tmp_path / "nowhere"])
    with pytest.raises(DatasetError, match="two suns"):
        cross_rendering.score({}, datasets.views([fsvg_folder]))
    for path in fsvg_folder.rglob("*_albedo.webp"):
        path.write_bytes(b"RIFF")
    with pytest.raises(DatasetError, match=r"_albedo\.webp cannot be read"):
        datasets.views([fsvg_folder])[0]()


def test_normals_from_depth_agree_with_those_of_cycles(street_frame):
    ((path, record),) = read_index(street_frame).items()
    street = datasets.views([street_frame])[0]()[0]
    ours = normals(torch.tensor(street.disparity)[None, None], torch.tensor([street.focal]))[0].permute(1, 2, 0)
    true = resized(read_frame(path)["normal"]) @ record["camera"]["rotation"] * [-1, 1, 1]
    cosines = (ours.numpy() * true).sum(2)
    is_wall = street.valid & (np.abs(true[..., 0]) > 0.8)
    assert np.median(cosines[-30:]) > 0.999  # the road
    assert np.median(cosines[is_wall]) > 0.95


def test_the_truth_scores_perfectly_and_the_shipped_model_beats_doing_nothing(street_frame):
    street = datasets.views([street_frame])[0]()[0]
    compared = {"truth": lambda s: (s.albedo, s.shading, s.shadow), "scene": methods.load("scene").decompose}
    table = scores.score(compared, [street])
    assert table.extras["truth"] == {"albedo MSE ratio": 0, "shadow IoU": 1}
    assert table.extras["do nothing"] == {"albedo MSE ratio": 1, "shadow IoU": 0}
    assert table.mean("truth", "shading") == approx([0, 0, 0], abs=1e-6)
    assert table.extras["scene"]["albedo MSE ratio"] < 1


def test_cross_rendering_is_scored_against_the_other_sun(street_frame):
    streets = datasets.views([street_frame])[0]()

    def truth(street, donor):
        (lit,) = (one for one in streets if one.photo is donor)
        return street.albedo * lit.shading, lit.shading

    table = cross_rendering.score({"truth": truth}, [lambda: streets])
    for layer in ("shading", "shadowless"):
        assert table.mean("truth, swapped", layer).mse == approx(0, abs=1e-9)
        assert table.mean("truth, own light", layer).mse > 1e-4
