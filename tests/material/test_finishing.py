"""The whole way, with the shipped weights."""

from dataclasses import replace

import numpy as np
import pytest
from unshade import api, decompose, delight
from unshade.imaging.encoding import Encoding
from unshade.material.finishing import finish
from unshade.options import Options

from tests.support.pictures import linear, sunlit

PHOTO = sunlit(96, 128)
CHOICES = [{"seamless": True}, {"size": 50}, {"size": 200, "square": True}, {"seamless": True, "size": 64}]
STORED = {
    "8 bits": PHOTO,
    "grey": PHOTO[..., 1],
    "16 bits with alpha": np.dstack([PHOTO, np.full(PHOTO.shape[:2], 200, np.uint8)]) * np.uint16(257),
    "half": linear(PHOTO).astype(np.float16),
    "bright floats": linear(PHOTO).astype(np.float64) * 40,
}


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.parametrize("stored", STORED)
def test_layers_multiply_back_in_any_encoding(stored, choice):
    photo = STORED[stored]
    maps = decompose(photo, maps=["albedo", "light", "photo", "normal"], **choice)
    assert maps["albedo"].dtype == photo.dtype and maps["albedo"].shape[2:] == photo.shape[2:]
    albedo, shown = (Encoding.of(photo).decode(np.atleast_3d(maps[name])[..., :3]) for name in ("albedo", "photo"))
    np.testing.assert_allclose(albedo * np.atleast_3d(maps["light"])[..., :3], shown, rtol=1e-4, atol=1e-7)
    assert shown.mean() == pytest.approx(Encoding.of(photo).decode(np.atleast_3d(photo)[..., :3]).mean(), rel=0.25)
    np.testing.assert_allclose(np.linalg.norm(maps["normal"] * 2 - 1, axis=2), 1, atol=1e-5)
    if "alpha" in stored:
        assert (maps["albedo"][..., 3] == 200 * 257).all() and (maps["light"][..., 3] == 1).all()


@pytest.mark.parametrize("choice", CHOICES)
def test_a_street_keeps_its_layers(choice):
    maps = decompose(PHOTO, model="scene", **choice)
    np.testing.assert_allclose(maps["shading"] * maps["shadow"], maps["light"], rtol=1e-5)
    assert 0 < maps["shadow"].min() <= maps["shadow"].max() <= 1


@pytest.mark.parametrize("choice", CHOICES[::3])
def test_a_map_does_not_depend_on_which_others_are_asked_for(choice):
    for name, together in decompose(PHOTO, **choice).items():
        assert np.array_equal(decompose(PHOTO, maps=[name], **choice)[name], together), name


def test_a_set_can_be_finished_again():
    options = Options(maps=("albedo", "light", "normal", "height", "roughness", "ao"), seamless=True)
    inferred = api.infer(api.prepare(PHOTO, Encoding.of(PHOTO), options), options, {})
    for pixels in inferred.pixels.values():
        pixels.flags.writeable = False
    for choice in CHOICES:
        again = finish(inferred, replace(options, **{"seamless": False} | choice)).pixels
        for name, fresh in decompose(PHOTO, **choice).items():
            assert np.array_equal(again[name].squeeze(), fresh), name


def test_what_tiles_already_is_not_cut():
    assert np.array_equal(delight(PHOTO, seamless=True, tileable=True), delight(PHOTO, tileable=True))


@pytest.mark.parametrize("choice", CHOICES)
def test_one_colour_stays_one_colour_and_flat(choice):
    maps = decompose(np.full((70, 90, 3), (200, 30, 0), np.uint8), **choice)
    assert (maps["albedo"] == (200, 30, 0)).all() and (maps["normal"] == (0.5, 0.5, 1)).all()
    assert np.allclose(maps["height"], 0.5) and np.allclose(maps["ao"], 1)


@pytest.mark.parametrize("choice", CHOICES)
def test_broken_pixels_do_not_spread(choice):
    photo = linear(PHOTO)
    photo[40, ::9], photo[41, ::7], photo[::5, 100] = np.nan, np.inf, -1
    assert all(np.isfinite(pixels).all() for pixels in decompose(photo, maps=["photo", "light"], **choice).values())


@pytest.mark.parametrize("shape", [(64, 64), (64, 1500), (1100, 65)])
def test_small_and_narrow_photos_tile(shape):
    photo = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert (np.divide(delight(photo, seamless=True).shape, shape) >= 0.6).all()
    assert max(decompose(photo, seamless=True, size=16)["ao"].shape) == 16


def test_a_photo_too_small_to_tile_is_refused():
    with pytest.raises(ValueError, match=r"200×63 pixels is too small to tile.*64"):
        delight(sunlit(63, 200), seamless=True)


@pytest.mark.parametrize("choice", [*CHOICES, {"corners": [9, 4, 120, 10, 125, 90, 2, 95]}])
def test_byte_order_makes_no_difference(choice):
    photo = PHOTO * np.uint16(250)
    swapped = photo.astype(photo.dtype.newbyteorder())
    assert np.array_equal(delight(swapped, linear=True, **choice), delight(photo, linear=True, **choice))


@pytest.mark.parametrize("choice", [*CHOICES, {"corners": [9, 4, 120, 10, 125, 90, 2, 95]}])
def test_the_colour_under_transparent_pixels_has_no_say_in_what_shows(choice):
    photos = np.stack([np.dstack([PHOTO, np.full(PHOTO.shape[:2], 255, np.uint8)])] * 2)
    photos[0, :30, :40], photos[1, :30, :40] = (255, 0, 255, 0), 0
    first, second = (delight(photo, **choice).astype(int) for photo in photos)
    assert first.shape == second.shape and np.abs(first - second)[first[..., 3] > 0].max() <= 1
