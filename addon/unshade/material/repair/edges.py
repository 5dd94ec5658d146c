"""A shadow's edge may be sharper than the reduced copy shows. There the change follows the full-size photo.

This is guided upsampling (He and Sun, "Fast guided filter"), kept to those edges, since it flattens the grain.
"""

from functools import reduce

import numpy as np

from ...imaging import filters
from ...imaging.colour import Planes

LEAST_STEP = 0.04  # in log albedo
GRAIN = 0.1  # of the step: smaller differences are the material's own, and stay


def model(change: Planes, brightness: Planes) -> Planes:
    """The photo's log brightness, its least and its most nearby, and how each plane of `change` follows it."""
    near, wide = (np.ptp(_range(change[0], radius), axis=0) for radius in (1, 3))
    is_sharp = (5 * near / (wide + np.float32(LEAST_STEP)) - 2.8).clip(0, 1)
    (down, across), (rises, runs) = np.gradient(brightness), np.gradient(change, axis=(1, 2))
    gains = filters.blur(rises * down + runs * across, 1) / (filters.blur(down**2 + across**2, 1) + np.float32(1e-4))
    return np.concatenate([brightness[None], _range(brightness, 1), gains * is_sharp])


def detail(enlarged: Planes, brightness: Planes) -> Planes:
    """What an enlarged change lacks, from its model at the same pixels and the photo's own log brightness."""
    smooth, least, most = enlarged[:3]
    lacking = brightness.clip(least, most) - smooth
    return enlarged[3:] * lacking**3 / (lacking**2 + (GRAIN * (most - least)) ** 2 + np.float32(1e-12))


def _range(plane: Planes, radius: int) -> Planes:
    """The least and the most in a square around each pixel."""
    both = np.pad(np.stack([-plane, plane]), [(0, 0), (radius, radius), (radius, radius)], "edge")
    both = reduce(np.maximum, (both[:, at : at + plane.shape[0]] for at in range(2 * radius + 1)))
    both = reduce(np.maximum, (both[:, :, at : at + plane.shape[1]] for at in range(2 * radius + 1)))
    return np.stack([-both[0], both[1]])
