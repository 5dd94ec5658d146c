import shutil
from importlib.resources import files

import numpy as np
import onnx
import pytest
import unshade
from PIL import Image
from scipy.ndimage import gaussian_filter
from unshade.imaging.colour import to_srgb
from unshade.pipeline import tiles
from unshade.pipeline.runtime import WEIGHTS, Model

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


@pytest.fixture(scope="module")
def large(sample):
    photo = np.asarray(sample.resize((1280, 1280), Image.Resampling.LANCZOS))
    return photo, unshade.decompose(photo, maps=["albedo", "normal"])


def test_cropping_a_large_photo_changes_little(large):
    photo, whole = large
    assert np.abs(whole["albedo"][200:, 200:] / 255 - unshade.delight(photo[200:, 200:]) / 255).mean() <= 0.01


def test_no_step_shows_where_the_refiners_tiles_meet(large, monkeypatch):
    photo, tiled = large
    assert len(tiles.for_refiner(photo.shape[:2])) > 1
    monkeypatch.setattr(tiles, "for_refiner", lambda shape: [tuple(map(range, shape))])
    whole = unshade.decompose(photo, maps=["albedo", "normal"])
    assert np.abs(whole["albedo"] / 255 - tiled["albedo"] / 255).max() < 1.5 / 255
    assert np.abs(whole["normal"] - tiled["normal"]).max() < 1.5 / 255


def test_a_cameras_grain_leaves_no_stipple_in_the_normals():
    rng = np.random.default_rng(0)
    grain = gaussian_filter(rng.normal(size=(1536, 1536, 1)), (1, 1, 0))
    lawn = np.array([110, 130, 60]) * np.exp(0.4 * (grain - gaussian_filter(grain, (1, 1, 0))))
    tilt = unshade.decompose(lawn.astype(np.uint8), maps=["normal"])["normal"][..., :2]
    by_place_in_block = tilt.reshape(384, 4, 384, 4, 2).mean((0, 2))
    assert by_place_in_block.std((0, 1)).max() < 0.05 / 255
    assert np.abs(np.diff(tilt, axis=1)).mean() < 1 / 255


@pytest.mark.parametrize("name", ["surface", "scene"])
def test_the_8_bit_copies_are_of_the_shipped_weights(tmp_path, sample, name):
    for part in ("", ".refiner"):
        shutil.copy(WEIGHTS / f"{name}{part}.onnx", tmp_path)
    photo = np.pad(np.asarray(sample), ((0, 200), (0, 200), (0, 0)), "symmetric")
    quick, exact = (unshade.delight(photo, model=Model.stored(name, folder=each)) / 255 for each in (WEIGHTS, tmp_path))
    assert 0 < np.abs(quick - exact).mean() < 0.004


@pytest.mark.parametrize("path", sorted(WEIGHTS.glob("*.int8.onnx")), ids=lambda path: path.name)
def test_no_8_bit_sum_can_overflow_on_a_cpu_without_vnni(path):
    graph = onnx.load(path).graph
    constants = {entry.name: onnx.numpy_helper.to_array(entry) for entry in graph.initializer}
    kernels = [constants[node.input[3]].astype(int) for node in graph.node if node.op_type == "QLinearConv"]
    assert kernels and 2 * 255 * max(np.abs(kernel).max() for kernel in kernels) < 2**15


def test_a_cast_shadow_does_not_show_in_the_roughness(frames):
    rows, columns = np.indices(frames[0]["roughness"].shape[:2])
    is_shaded = np.hypot(rows - 70, columns - 110) < 50
    steps = []
    for frame in frames:
        photos = (frame["sky"] + frame["sun0"] * sun[..., None] for sun in (~is_shaded, np.ones_like(is_shaded)))
        shaded, lit = (unshade.decompose(photo, maps=["roughness"])["roughness"] for photo in photos)
        steps.append((shaded - lit)[is_shaded].mean() - (shaded - lit)[~is_shaded].mean())
    assert np.abs(steps).mean() < 0.01
