from importlib.resources import files

import numpy as np
import pytest
import unshade
from PIL import Image
from unshade.imaging.colour import to_srgb
from unshade.pipeline import tiles

from datagen.dataset import read_index
from datagen.frames import read_frame


def error(a, b):
    return np.abs(to_srgb(a).clip(0, 1) - to_srgb(b).clip(0, 1)).mean()


@pytest.fixture(scope="module")
def frames(fresh_frames):
    return [read_frame(path) for path in read_index(fresh_frames)]


@pytest.fixture(scope="module")
def sample():
    return Image.open(files("unshade") / "samples/sample.jpg")


def test_the_error_falls_on_freshly_rendered_frames(frames):
    before = [error(frame["image"], frame["albedo"]) for frame in frames]
    after = [error(unshade.delight(frame["image"]), frame["albedo"]) for frame in frames]
    assert sum(after) < 0.8 * sum(before)


def test_an_albedo_is_left_nearly_alone(frames):
    assert np.mean([error(unshade.delight(frame["albedo"]), frame["albedo"]) for frame in frames]) < 0.01


def test_a_darker_photo_gives_the_same_albedo_as_much_darker(frames):
    photo = frames[0]["image"] / 4
    assert error(unshade.delight(photo / 2) * 2, unshade.delight(photo)) < 1e-4


def test_moving_the_tile_grid_changes_little_and_shows_no_step(sample):
    photo = np.asarray(sample.resize((1280, 1280), Image.Resampling.LANCZOS))
    assert len(photo) - 200 > tiles.REFINER_TILE
    whole, cropped = (unshade.delight(picture) / 255 for picture in (photo, photo[200:, 200:]))
    difference = whole[200:, 200:] - cropped
    assert np.abs(difference).mean() <= 0.01
    edges = [tiles.for_refiner((side, side))[-1][0].start - offset for side, offset in ((1280, 200), (1080, 0))]
    for axis in (0, 1):
        steps = np.abs(np.diff(difference, axis=axis).mean((1 - axis, 2)))
        assert steps[np.array(edges) - 1].max() < 0.25 / 255
