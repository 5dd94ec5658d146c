"""The steps that follow the networks."""

from dataclasses import replace

import numpy as np

from ..imaging import parallel
from ..options import Options
from ..pipeline import surface
from ..pipeline.map_set import MapSet


def ingredients(options: Options) -> list[str]:
    """The maps that `finish` needs of the networks."""
    return ["slopes" if name == "height" else name for name in options.maps]


def finish(maps: MapSet, options: Options) -> MapSet:
    """Exactly the maps in `options`."""
    pixels = dict(maps.pixels)
    if "height" in options.maps:
        height, encoding = surface.height(np.moveaxis(pixels["slopes"], 2, 0), maps.periodic), maps.encodings["height"]
        pixels["height"] = np.empty((*height.shape, 1), encoding.dtype)
        for band in parallel.bands(*height.shape):
            pixels["height"][band, :, 0] = encoding.encode(height[band])
    return replace(maps, pixels={name: pixels[name] for name in options.maps})
