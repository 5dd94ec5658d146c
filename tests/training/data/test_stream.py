import numpy as np
import pytest
import torch
from torch.nn import functional
from unshade.models import MODELS

from training import config
from training.data.frame_pool import FramePool
from training.data.pairs import Pair, Pairs
from training.data.stream import ECHO_DELAY, Stream, mirrored


def numbered(parts, echo, made):
    """Batches of one pair, whose light is its number, or minus that once it is mirrored."""

    def remix(number):
        made.append(number)
        light = 1.0 + torch.arange(number * parts, (number + 1) * parts)[:, None]
        return Pair(*[torch.zeros(parts, 3, 1, 2)] * 9, light)

    stream = Stream(remix, 1, parts, echo, MODELS["surface"])
    return lambda step: int(stream(step).light)


@pytest.mark.parametrize("parts", [1, 3])
def test_each_batch_comes_once_and_later_once_more_mirrored(parts):
    made, lag = [], ECHO_DELAY * parts
    seen = list(map(numbered(parts, True, made), range(lag + 20)))
    assert [n for n in seen if n > 0] == list(range(1, lag + 11))
    assert [-n for n in seen if n < 0] == list(range(1, 11))
    assert min(seen.index(-n) - seen.index(n) for n in range(1, 11)) > lag
    assert made == list(range(-(-(lag + 10) // parts)))
    assert [numbered(parts, True, [])(step) for step in range(len(seen))] == seen  # as a resumed run meets them
    assert list(map(numbered(parts, False, []), range(7))) == [1, 2, 3, 4, 5, 6, 7]


def test_a_mirrored_crop_is_found_in_the_mirrored_thumbnail(fresh_frames):
    pool = FramePool([fresh_frames], "train", config.load("surface", ["stock=1", "mix.relit=0"]), torch.device("cpu"))
    pair = Pairs(pool, config.Mix(), 64, 3, seed=0).batch(0)
    image = mirrored(pair, pool.spec)
    before, after = (functional.grid_sample(p.thumbnail, p.placement, align_corners=False) for p in (pair, image))
    torch.testing.assert_close(after, before.flip(3), atol=1e-4, rtol=0)
    assert torch.equal(image.photo, pair.photo.flip(3)) and torch.equal(image.albedo, pair.albedo.flip(3))
    assert all(map(torch.equal, mirrored(image, pool.spec), pair))


@pytest.mark.parametrize(("name", "signs"), [("surface", [-1, 1, 1]), ("scene", [1, 1, 1])])
def test_mirroring_turns_only_what_points_right(name, signs):
    image = mirrored(Pair(*[torch.ones(1, 3, 1, 2)] * 9, torch.ones(1, 6)), MODELS[name])
    np.testing.assert_equal([image.maps[0, :, 0, 0].tolist(), image.thumbnail_maps[0, :, 0, 0].tolist()], [signs] * 2)
    assert image.light[0].tolist() == [-1, 1, 1, 1, 1, 1]
