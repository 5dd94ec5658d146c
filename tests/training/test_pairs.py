import numpy as np
import pytest
import torch
from torch.nn import functional

from training import config
from training.config import Mix
from training.data.bank import CACHE, Bank
from training.data.pairs import Pairs


@pytest.fixture
def bank(fresh_frames):
    return Bank([fresh_frames], "train", CACHE)


def test_validation_materials_are_never_in_training(fresh_frames, bank):
    held_out = Bank([fresh_frames], "validation", CACHE)
    assert held_out.subjects == {"brick-924-3"}
    assert len(bank.subjects) == 3 and not bank.subjects & held_out.subjects


def test_pairs_are_in_range_and_depend_on_their_number_alone(bank):
    pairs = Pairs(bank, config.load("surface", []).mix, 64, seed=0)
    drawn = [pairs[number] for number in range(60)]
    for pair in drawn:
        assert all(picture.min() >= 0 and picture.max() <= 1.0001 for picture in pair[:4])
        assert 0 < pair.exposure < 2
    assert all(map(torch.equal, drawn[17], pairs[17]))
    assert not torch.equal(drawn[17].photo, drawn[18].photo)


@pytest.mark.parametrize("mix", [Mix(unlit=1, paint=0.5, collage=0.5, camera=0.5), Mix(art=1, camera=0.5)])
def test_a_picture_with_no_light_is_its_own_albedo(bank, mix):
    for pair in (Pairs(bank, mix, 64, seed=0)[number] for number in range(10)):
        torch.testing.assert_close(pair.photo, pair.albedo)


def test_cast_shadows_only_darken_and_full_light_keeps_the_albedo(bank):
    for pair in (Pairs(bank, Mix(unlit=1, cast=1, tinted=1), 64, seed=0)[number] for number in range(10)):
        light = (pair.thumbnail / pair.thumbnail_albedo).amax((1, 2))
        torch.testing.assert_close(light, torch.ones(3), atol=0.02, rtol=0)


def test_the_placement_finds_the_crop_in_the_thumbnail(bank):
    def mismatch(pair, shift):
        found = functional.grid_sample(pair.thumbnail[None], pair.placement[None] + shift, align_corners=False)[0]
        return (found - functional.avg_pool2d(pair.photo, 2))[:, 4:-4, 4:-4].square().mean()

    pairs = [Pairs(bank, Mix(), 96, seed=0)[number] for number in range(8)]
    shifts = torch.tensor([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]) / 256  # a quarter of a thumbnail pixel
    assert np.argmin([sum(mismatch(pair, shift) for pair in pairs) for shift in shifts]) == 0
