"""Gutters, margins and padding."""

from dataclasses import replace

import numpy as np
import pytest
from unshade.scans.atlas import Atlas, Texture
from unshade.scans.surface import Surface

from tests.support.scans import SRGB, Ball

BALL = Ball()


def atlas_of(pixels, scan=BALL.scan):
    surface = Surface(scan, [pixels.shape[:2]])
    return Atlas(surface, np.arange(len(surface.faces.nodes)), Texture(pixels, SRGB)), surface


def halved(atlas, surface):
    return atlas.multiplied(np.full((surface.count, 3), 0.5, np.float32), lambda _: None)


def opaque(pixels):
    return np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])


def test_what_fills_the_gutters_has_no_effect_and_is_padded_over():
    fillers = [(0, 0, 0, 255), (255, 128, 0, 255), (140, 130, 120, 255), (0, 0, 0, 0)]
    atlases = [atlas_of(np.where(BALL.is_island[..., None], opaque(BALL.pixels), np.uint8(each))) for each in fillers]
    colours, results = [atlas.colours() for atlas, _ in atlases], [halved(*each) for each in atlases]
    assert all((each == colours[0]).all() for each in colours)
    assert all((each == results[0]).all() for each in results)
    np.testing.assert_array_equal(results[0][:4, 4:36], results[0][[4] * 4, 4:36])
    assert results[0].min() >= results[0][BALL.is_island].min()


def test_a_baked_margin_is_de_lit_with_its_island():
    """The ball's texture goes on past each island's edge. Filtering reads the first texels there."""
    atlas, surface = atlas_of(BALL.pixels)
    expected = SRGB.encode(SRGB.decode(BALL.pixels) / 2)
    np.testing.assert_allclose(halved(atlas, surface)[2:38, 4:36], expected[2:38, 4:36], atol=1)
    assert (atlas.colours() == atlas_of(BALL.pixels * BALL.is_island[..., None])[0].colours()).all()


@pytest.mark.parametrize("shift", [(3, -2), (0.5, 0.25)])
def test_uvs_beyond_the_texture_wrap_round(shift):
    columns, rows = np.multiply(shift, BALL.pixels.shape[1::-1]).astype(int)
    pixels = np.roll(BALL.pixels, (-rows, columns), (0, 1))
    result = halved(*atlas_of(pixels, replace(BALL.scan, uv=BALL.scan.uv + np.float32(shift))))
    expected = SRGB.encode(SRGB.decode(BALL.pixels) / 2)
    np.testing.assert_allclose(
        np.roll(result, (rows, -columns), (0, 1))[BALL.is_island], expected[BALL.is_island], atol=1
    )


def test_an_island_thinner_than_a_texel_keeps_its_colour():
    scan, pixels = BALL.scan, BALL.pixels * BALL.is_island[..., None]
    scan.uv[0], pixels[40, 40] = np.divide([[40.1, 39.1], [40.3, 39.1], [40.1, 39.3]], (120, 80)), (0, 0, 255)
    assert tuple(halved(*atlas_of(pixels, scan))[40, 40]) == (0, 0, 188)
