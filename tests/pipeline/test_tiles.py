import numpy as np
import pytest
from unshade.imaging import parallel, resample
from unshade.imaging.encoding import Encoding
from unshade.pipeline import tiles
from unshade.pipeline.photo import Photo


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "TILE", 96)


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (96, 97), (211, 307)])
@pytest.mark.parametrize("periodic", [False, True])
def test_tiles_that_agree_are_joined_unchanged(shape, periodic):
    field = np.random.default_rng(0).standard_normal((6, *shape)).astype(np.float32)
    counts = []
    result = tiles.joined(lambda *spans: resample.window(field, *spans, periodic, 1), shape, periodic, counts.append)
    np.testing.assert_allclose(result, field, atol=1e-5)
    assert sum(counts) == shape[0] * shape[1]


@pytest.mark.parametrize("periodic", [False, True])
def test_tiles_that_disagree_leave_no_step_and_keep_their_detail(periodic):
    rng = np.random.default_rng(1)
    field = rng.standard_normal((6, 280, 250)).astype(np.float32)

    def predict(rows, columns):
        return resample.window(field, rows, columns, periodic, 1) + rng.choice([-0.5, 0.5], (6, 1, 1)).astype(
            np.float32
        )

    error = tiles.joined(predict, field.shape[1:], periodic, lambda _: None) - field
    if periodic:
        error = np.pad(error, ((0, 0), (1, 0), (1, 0)), "wrap")
    assert max(np.abs(np.diff(error, axis=axis)).max() for axis in (1, 2)) < 0.02  # stitched, the steps are 1


@pytest.mark.parametrize("factor", [1.4, 4, 5.2])
def test_shrinking_does_not_shift_the_picture(factor):
    ramp = np.broadcast_to(np.arange(200, dtype=np.float32)[:, None] + 0.5, (3, 200, 3))
    row = resample.shrink(ramp, factor, periodic=False)[0, :, 0]
    centres = (np.arange(len(row)) + 0.5) * 200 / len(row)
    np.testing.assert_allclose(row[1:-1], centres[1:-1], atol=0.1)


@pytest.mark.parametrize("periodic", [False, True])
def test_a_photo_is_shrunk_in_bands_as_it_would_be_whole(monkeypatch, periodic):
    monkeypatch.setattr(parallel, "BAND", 1)
    pixels = np.random.default_rng(2).integers(1, 256, (203, 90, 3), np.uint8)
    encoding = Encoding.of(pixels)
    whole = resample.resize(encoding.decode(pixels), (51, 22), periodic)
    np.testing.assert_allclose(Photo(pixels, encoding).resized((51, 22), periodic), np.moveaxis(whole, 2, 0), atol=1e-6)


def test_windows_mirror_or_repeat():
    assert resample.fold(np.arange(-2, 6), 3, periodic=False).tolist() == [1, 0, 0, 1, 2, 2, 1, 0]
    assert resample.fold(np.arange(-2, 6), 3, periodic=True).tolist() == [1, 2, 0, 1, 2, 0, 1, 2]
