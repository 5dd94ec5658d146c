"""The worker's side of the corner tool."""

from typing import Any

import numpy as np

from ...imaging.encoding import Encoding, colour_channels
from ...material.plane import find_corners
from ...pipeline.photo import Photo
from . import cache
from .protocol import Call, Reading

LONGEST_SIDE = 2048
SRGB = Encoding(np.dtype(np.uint8), linear=False)


def look(call: Call, files: dict[str, str], reading: dict[str, Any]) -> dict[str, Any]:
    """The photo's width and height, a small RGBA copy of it, and the corners that its lines suggest."""
    (path,) = files.values()
    key, photo = cache.photo(path, Reading(**reading))
    height, width = photo.pixels.shape[:2]
    shrink = max(1, max(height, width) / LONGEST_SIDE)
    shape = max(1, round(height / shrink)), max(1, round(width / shrink))
    light = np.moveaxis(Photo(photo.pixels, photo.encoding).resized(shape, False), 0, 2)
    picture = np.full((*shape, 4), 255, np.uint8)
    picture[..., :3] = SRGB.encode(light[..., : colour_channels(light)].clip(0, 1))
    np.save(call.folder / "picture.npy", picture)
    call.progress(0.5)
    guess = cache.remembered((key, "corners"), lambda: find_corners(photo.pixels, photo.encoding, photo.focal_length))
    guess = None if guess is None else np.reshape(guess, (4, 2)).tolist()
    return {"size": [width, height], "picture": call.folder / "picture.npy", "guess": guess}
