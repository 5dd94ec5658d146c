"""An asset's preview: the material on a ball. Blender renders its own only in a window, and slowly for a folder."""

import numpy as np
from numpy.typing import NDArray

from ...imaging import resample
from ...imaging.colour import to_srgb
from ...imaging.encoding import colour_channels
from ...pipeline.map_set import MapSet

SIZE = 256
SUN = np.array([-0.5, 0.6, 0.62], np.float32)  # x right, y up, z towards the viewer
SUN_STRENGTH, SKY_STRENGTH = 1.3, 0.3


def render(maps: MapSet) -> NDArray[np.float32]:
    """sRGB with premultiplied alpha, bottom row first, as Blender's previews are."""
    y, x = (np.indices((SIZE, SIZE), np.float32) + 0.5) / SIZE * 2 - 1
    radius = np.hypot(x, y)
    z = np.sqrt(np.maximum(1 - radius**2, 1e-4))
    # The azimuthal equidistant projection lays the maps' middle square over the visible half.
    stretch = np.arcsin(np.minimum(radius, 1)) / (np.pi / 2) / radius
    rows, columns = (((along * stretch + 1) / 2 * SIZE).astype(int).clip(0, SIZE - 1) for along in (-y, x))
    normal = np.dstack([x, y, z])
    if "normal" in maps.pixels:
        bump = _middle(maps, "normal")[rows, columns] * 2 - 1
        across = np.dstack([z, np.zeros_like(z), -x]) / np.hypot(x, z)[..., None]
        normal = bump[..., :1] * across + bump[..., 1:2] * np.cross(normal, across) + bump[..., 2:] * normal
    light = SUN_STRENGTH * np.maximum(normal @ SUN, 0) + SKY_STRENGTH * (1 + normal[..., 1] / 2)
    ball = np.empty((SIZE, SIZE, 4), np.float32)
    ball[..., :3] = to_srgb((_middle(maps, "albedo")[rows, columns] * light[..., None]).clip(0, 1))
    ball[..., 3] = ((1 - radius) * SIZE / 2).clip(0, 1)
    ball[..., :3] *= ball[..., 3:]
    return ball


def _middle(maps: MapSet, name: str) -> NDArray[np.float32]:
    """The largest square of the true surface, at `SIZE`."""
    pixels = maps.pixels[name]
    sides = np.maximum(np.minimum([maps.aspect, 1 / maps.aspect], 1) * pixels.shape[:2], 1).astype(int)
    (top, left), step = (pixels.shape[:2] - sides) // 2, max(1, sides.min() // (4 * SIZE))
    square = pixels[top : top + sides[0] : step, left : left + sides[1] : step, : colour_channels(pixels)]
    return resample.resize(np.nan_to_num(maps.encodings[name].decode(square)), (SIZE, SIZE), False)
