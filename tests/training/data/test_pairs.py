from io import BytesIO

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn import functional

from training import config
from training.config import Mix
from training.data import camera
from training.data.batch_random import BatchRandom
from training.data.frame_pool import FramePool
from training.data.materials import slopes
from training.data.pairs import Pairs
from training.data.remix import HEIGHT, Remixer
from training.data.rendered import Rendered
from training.data.sampling import View
from training.networks.surface import SurfaceNet

CPU = torch.device("cpu")


@pytest.fixture
def pool(fresh_frames):
    return FramePool([fresh_frames], "train", config.load("surface", ["stock=3", "mix.relit=0"]), CPU)


def test_validation_materials_are_never_in_training(fresh_frames):
    trained, held_out = (Rendered([fresh_frames], "surfaces", split).subjects for split in ("train", "validation"))
    assert held_out == {"brick-924-3"}
    assert len(trained) == 3 and not trained & held_out


def test_batches_are_in_range_and_depend_on_their_number_alone(pool):
    mix = config.load("surface", []).mix
    drawn = [Pairs(pool, mix, 64, 16, seed=0).batch(number) for number in (0, 1)]
    for batch in drawn:
        assert all(part.isfinite().all() for part in batch)
        for picture in (batch.photo, batch.albedo, batch.thumbnail, batch.thumbnail_albedo):
            assert picture.min() >= 0 and picture.max() <= 1.0001
    again = Pairs(pool, mix, 64, 16, seed=0)
    again.batch(500)
    assert all(map(torch.equal, drawn[1], again.batch(1)))
    assert not torch.equal(drawn[0].photo, drawn[1].photo)


@pytest.mark.parametrize("mix", [Mix(unlit=1, paint=0.5, collage=0.5, camera=0.5), Mix(art=1, camera=0.5)])
def test_a_picture_with_no_light_is_its_own_albedo(pool, mix):
    batch = Pairs(pool, mix, 64, 10, seed=0).batch(0)
    torch.testing.assert_close(batch.photo, batch.albedo)


def test_cast_shadows_only_darken_and_full_light_keeps_the_albedo(pool):
    batch = Pairs(pool, Mix(unlit=1, cast=1, tinted=1), 64, 10, seed=0).batch(0)
    light = batch.thumbnail / batch.thumbnail_albedo
    torch.testing.assert_close(light.amax((2, 3)), torch.ones(10, 3), atol=0.02, rtol=0)
    assert light.min() < 0.5


def test_a_dark_collage_is_as_dark_in_the_photo_as_in_the_albedo(pool):
    plain, dark = (Pairs(pool, Mix(unlit=1, collage=1, dark=share), 32, 48, seed=0).batch(0) for share in (0, 1))
    torch.testing.assert_close(dark.thumbnail, dark.thumbnail_albedo)
    assert (dark.thumbnail < 0.02).float().mean() > 2 * (plain.thumbnail < 0.02).float().mean()


def test_each_process_lights_frames_of_its_own(fresh_frames):
    settings = config.load("surface", ["stock=1", "mix.relit=1", "batch=1", "round=1"])
    streams = [SurfaceNet().batches(settings.for_rank(rank), [fresh_frames], CPU) for rank in (0, 1)]
    for stream in streams:
        stream(0)
    first, second = (stream.remix.__self__.remixer.frames.textures.atlas for stream in streams)
    assert not torch.equal(first, second)


def test_the_placement_finds_the_crop_in_the_thumbnail(pool):
    batch = Pairs(pool, Mix(), 96, 12, seed=0).batch(0)

    def mismatch(shift):
        found = functional.grid_sample(batch.thumbnail, batch.placement + shift, align_corners=False)
        return (found - functional.avg_pool2d(batch.photo, 2))[..., 4:-4, 4:-4].square().mean()

    shifts = torch.tensor([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]) / 256  # a quarter of a thumbnail pixel
    assert np.argmin([mismatch(shift) for shift in shifts]) == 0


def test_normals_turn_with_the_picture(pool):
    rng = np.random.default_rng(0)
    frames, view = pool.surfaces(8, rng), View.of(np.full(12, 128), 96, BatchRandom(12, rng, CPU))
    cobbles = np.full(12, frames.textures.atlas[:, 9, :, :192].abs().mean((1, 2)).argmin())
    layers = view.split(Remixer(frames, pool.masks, Mix()).framed(view, cobbles))[1]
    downhill = -slopes(layers[:, HEIGHT])[..., 1:-1, 1:-1].clamp(-1, 1)
    assert functional.cosine_similarity(downhill.flatten(1), layers[:, 9:11, 1:-1, 1:-1].flatten(1)).min() > 0.6


def test_the_jpeg_stand_in_loses_about_as_much_as_jpeg(pool):
    photo = camera.to_srgb(Pairs(pool, Mix(), 96, 1, seed=0).batch(0).photo)
    losses = (camera.saved(photo.expand(40, -1, -1, -1), BatchRandom(40, np.random.default_rng(0), CPU)) - photo).abs()
    file = BytesIO()
    Image.fromarray((photo[0].permute(1, 2, 0) * 255).round().byte().numpy()).save(file, "JPEG", quality=90)
    real = np.abs(np.asarray(Image.open(file)) / 255 - photo[0].permute(1, 2, 0).numpy()).mean()
    assert losses.mean((1, 2, 3)).min() < real < losses.mean((1, 2, 3)).max()


def test_a_resize_that_overshoots_leaves_no_negative_light(fresh_frames):
    """The remix takes roots and logarithms of the frames. Beside lit ones, those from Cycles are enlarged."""
    pool = FramePool([fresh_frames], "train", config.load("surface", ["stock=1", "mix.relit=0.5"]), CPU)
    stripes = torch.full((13, 192, 192), 0.002).half()
    stripes[..., ::8] = 0.9
    pool.frames["surfaces"].layers = lambda number: stripes.clone()
    atlas = pool.surfaces(2, np.random.default_rng(1)).textures.atlas
    assert atlas.isfinite().all() and atlas[:, :9].min() >= 0
