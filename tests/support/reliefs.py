"""Sets of maps as the networks would hand them on, made of known pictures."""

import numpy as np
from unshade.imaging import filters
from unshade.imaging.encoding import FLOAT, Encoding
from unshade.maps import HEIGHT_RANGE, MAPS
from unshade.material.finishing import finish
from unshade.options import Options
from unshade.pipeline.map_set import MapSet


def noise(shape, sigma, seed=0):
    """It tiles, and has a standard deviation of 1."""
    field = filters.blur(np.random.default_rng(seed).standard_normal(shape, np.float32), sigma, periodic=True)
    return (field - field.mean()) / field.std()


def slopes_of(rise):
    return np.dstack([(np.roll(rise, -1, axis) - np.roll(rise, 1, axis)) / 2 for axis in (0, 1)])


def given(albedo, rise=None, periodic=False):
    """`albedo` is grey and linear, and `rise` is the relief in pixel widths."""
    slopes = slopes_of(np.zeros_like(albedo) if rise is None else rise).astype(np.float16)
    pixels = {"albedo": albedo[..., None].astype(np.float32), "slopes": slopes}
    encodings = dict.fromkeys(MAPS, FLOAT) | {"slopes": Encoding.of(slopes)}
    return MapSet(pixels, encodings, periodic, albedo.shape[1] / albedo.shape[0], np.eye(3))


def finished(albedo, rise=None, maps=("albedo",), periodic=False, **options):
    return finish(given(albedo, rise, periodic), Options(maps=maps, tileable=periodic, **options))


def disagreement(maps):
    """The RMS of the height's slopes less the normals', ÷ that of the normals'. Pixels need not be square."""
    normal, height = maps.pixels["normal"] * 2 - 1, maps.pixels["height"][..., 0]
    sides = np.array([1, maps.aspect]) / max(1, maps.aspect)
    wanted = np.dstack([normal[..., 1], -normal[..., 0]]) / normal[..., 2:]
    return np.std(slopes_of(height * HEIGHT_RANGE) * height.shape / sides - wanted) / wanted.std()
