"""The small picture that the cut is planned on."""

import numpy as np

from ...imaging import resample
from ...imaging.colour import Planes
from ...imaging.encoding import Pixels, colour_channels
from ...maps import HEIGHT_RANGE
from ...pipeline.map_set import MapSet
from .. import relief
from ..resizing import Shape, decode_finite, shape_of

SIDE = 448  # of a square guide
SIDES = (64, 1024)  # of any other
BRIGHTNESS, HEIGHT, SLOPES = 0, 1, slice(2, 4)
"""The guide's planes. The rest are the albedo's hue."""


def guide(maps: MapSet) -> Planes:
    """What the eye would compare across a seam, each part scaled to its own contrast and without its broad drift."""
    sides = np.array(shape_of(maps))
    rows, columns = np.minimum(sides, np.rint(sides * SIDE / np.sqrt(sides.prod())).clip(*SIDES)).astype(int)
    albedo = _reduced(maps, "albedo", (rows, columns), colour_channels(maps.pixels["albedo"]))
    colour = _detail(logarithm(albedo, albedo.mean()), 4)
    brightness = colour.mean(0, keepdims=True)
    shape = np.zeros((3, rows, columns), np.float32)
    if "slopes" in maps.pixels:
        slopes = _reduced(maps, "slopes", (rows, columns), 2)
        height = relief.height(np.moveaxis(slopes, 0, 2), False) * np.float32(HEIGHT_RANGE * SIDE)
        shape = np.concatenate([_scaled(_detail(height[None], 10), 0.15), _scaled(_detail(slopes, 4), 0.05) * 0.7])
    colour = _scaled(np.concatenate([brightness, 1.5 * (colour - brightness)[::2]]), 0.03)
    return np.concatenate([colour[:1], shape, colour[1:]])


def logarithm(light: Planes, mean: float) -> Planes:
    """Softened near black, where noise would otherwise count for most."""
    return np.log(np.maximum(light, 0) + np.float32(0.05 * max(mean, 1e-12)))


def sampled(pixels: Pixels, shape: Shape) -> Pixels:
    """The nearest pixels to an even grid, which spares reading all of a large picture."""
    rows, columns = (
        ((np.arange(n) + 0.5) * side / n).astype(np.intp) for n, side in zip(shape, pixels.shape, strict=False)
    )
    return pixels.take(rows, 0).take(columns, 1)


def _reduced(maps: MapSet, name: str, shape: Shape, channels: int) -> Planes:
    pixels = maps.pixels[name]
    if pixels.shape[0] > 2 * shape[0] or pixels.shape[1] > 2 * shape[1]:
        pixels = sampled(pixels, (2 * shape[0], 2 * shape[1]))
    return resample.resize(
        decode_finite(np.moveaxis(pixels[..., :channels], 2, 0), maps.encodings[name]), shape, False, 1
    )


def _detail(planes: Planes, cells: int) -> Planes:
    """Less the broad changes that a grid of this many cells a side holds."""
    rows, columns = planes.shape[1:]
    down, across = (
        resample.resize(resample.resize(np.eye(side, dtype=np.float32), (cells, side), False), (side, side), False)
        for side in (rows, columns)
    )
    return planes - down @ planes @ across.T


def _scaled(planes: Planes, faint: float) -> Planes:
    """To a total variance of 1, or less if their contrast is faint."""
    return planes / np.float32(np.sqrt(np.square(planes).sum(0).mean() + faint**2))
