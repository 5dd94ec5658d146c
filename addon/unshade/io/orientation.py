"""EXIF's eight orientations."""

import numpy as np

from ..imaging.encoding import Pixels

REVERSED_AXES = {1: (), 2: (1,), 3: (0, 1), 4: (0,), 5: (), 6: (0,), 7: (0, 1), 8: (1,)}
"""For each, what to reverse to set a picture upright. From 5 on, rows then become columns."""


def upright(pixels: Pixels, orientation: int) -> Pixels:
    """A view."""
    pixels = np.flip(pixels, REVERSED_AXES[orientation])
    return pixels.swapaxes(0, 1) if orientation > 4 else pixels


def as_stored(pixels: Pixels, orientation: int) -> Pixels:
    """Undoes `upright`."""
    return np.flip(pixels.swapaxes(0, 1) if orientation > 4 else pixels, REVERSED_AXES[orientation])
