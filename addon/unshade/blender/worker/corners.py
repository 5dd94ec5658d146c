"""The worker's side of the corner tool."""

from typing import Any

import numpy as np

from ...imaging.resample import shrunk_shape
from ...material.plane import find_corners
from ...pipeline.photo import Photo
from . import cache
from .protocol import Call, Reading

LONGEST_SIDE = 1600


def look(call: Call, files: dict[str, str], reading: dict[str, Any]) -> dict[str, Any]:
    """The photo's width and height, a small linear RGBA copy of it, and the corners that its lines suggest."""
    (path,) = files.values()
    key, photo = cache.photo(path, Reading(**reading))
    height, width = photo.pixels.shape[:2]
    shape = shrunk_shape((height, width), max(1, max(height, width) / LONGEST_SIDE))
    picture = np.ones((*shape, 4), np.float32)
    picture[..., :3] = np.moveaxis(Photo(photo.pixels, photo.encoding).resized(shape, False), 0, 2).clip(0, 1)
    np.save(call.folder / "picture.npy", picture)
    call.progress(0.5)
    guess = cache.remembered((key, "corners"), lambda: find_corners(photo.pixels, photo.encoding, photo.focal_length))
    guess = None if guess is None else np.reshape(guess, (4, 2)).tolist()
    return {"size": [width, height], "picture": call.folder / "picture.npy", "guess": guess}
