"""The small picture that the cut is planned on."""

import numpy as np

from ...imaging import filters, resample
from ...imaging.colour import Planes
from ...imaging.encoding import colour_channels
from ...maps import HEIGHT_RANGE
from ...pipeline.map_set import MapSet
from .. import relief
from ..resizing import Shape, decode_finite, shape_of
from .blotches import broad

SIDE = 400  # of a square guide
SIDES = (64, 1024)  # of any other
GAP, BRIGHTNESS, HEIGHT, SLOPE_DOWN, SLOPE_ACROSS = range(5)
"""The guide's planes. The first is 1 in a gap between stones and 0 elsewhere, and two more hold the albedo's hue."""


def guide(maps: MapSet) -> Planes:
    """What the eye would compare across a seam, each part scaled to its own contrast and without its broad drift."""
    sides = np.array(shape_of(maps))
    rows, columns = np.minimum(sides, np.rint(sides * SIDE / np.sqrt(sides.prod())).clip(*SIDES)).astype(int)
    albedo = _reduced(maps, "albedo", (rows, columns), colour_channels(maps.pixels["albedo"]))
    colour = _detail(logarithm(albedo, albedo.mean()), 1)
    brightness = colour.mean(0, keepdims=True)
    colour = _scaled(np.concatenate([brightness, 1.5 * (colour - brightness)[::2]]), 0.03)
    height, slopes = np.zeros_like(brightness), np.zeros((2, rows, columns), np.float32)
    if "slopes" in maps.pixels:
        slopes = _reduced(maps, "slopes", (rows, columns), 2)
        height = relief.height(np.moveaxis(slopes, 0, 2), False)[None] * np.float32(HEIGHT_RANGE * SIDE)
    gap = (_scaled(filters.blur(height, SIDE / 64) - height, 0.05) - 0.3).clip(0, 1)
    height, slopes = _scaled(_detail(height, 3), 0.15), _scaled(_detail(slopes, 1), 0.05) * 0.7
    return np.concatenate([gap, colour[:1], height, slopes, colour[1:]])


def turned(guide: Planes) -> Planes:
    """With rows for columns, so that what is written for one axis serves the other."""
    order = np.arange(len(guide))
    order[[SLOPE_DOWN, SLOPE_ACROSS]] = SLOPE_ACROSS, SLOPE_DOWN
    return np.ascontiguousarray(guide.swapaxes(1, 2)[order])


def logarithm(light: Planes, mean: float) -> Planes:
    """Softened near black, where noise would otherwise count for most."""
    return np.log(np.maximum(light, 0) + np.float32(0.05 * max(mean, 1e-12)))


def _reduced(maps: MapSet, name: str, shape: Shape, channels: int) -> Planes:
    """The mean of four pixels each, which spares reading all of a large picture."""
    pixels = resample.nearest(maps.pixels[name], [2 * side for side in shape])
    planes = decode_finite(np.moveaxis(pixels[..., :channels], 2, 0), maps.encodings[name])
    planes = planes[:, ::2] + planes[:, 1::2]
    return (planes[..., ::2] + planes[..., 1::2]) / 4


def _detail(planes: Planes, waves: float) -> Planes:
    return planes - broad(planes, (waves, waves))


def _scaled(planes: Planes, faint: float) -> Planes:
    """To a total variance of 1, or less if their contrast is faint."""
    return planes / np.float32(np.sqrt(np.square(planes).sum(0).mean() + faint**2))
