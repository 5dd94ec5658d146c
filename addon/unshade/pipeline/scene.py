"""The scene model's maps. Its three planes are the cast shadow's mean logarithm, its tint, and the sky."""

import numpy as np

from ..imaging.colour import Planes

SKY_EDGE = (0.35, 0.65)  # below the first a pixel is wholly de-lit, and above the second it is left exactly alone
DEEPEST = -4  # the logarithm of the darkest shadow in training; a floor also keeps the shading within half floats


def ground(planes: Planes) -> Planes:
    """One plane: 0 in the sky and 1 elsewhere."""
    ramp = ((SKY_EDGE[1] - planes[2:]) / (SKY_EDGE[1] - SKY_EDGE[0])).clip(0, 1)
    return ramp * ramp * (3 - 2 * ramp)


def log_shadow(planes: Planes) -> Planes:
    """In red, green and blue."""
    mean, tint, _ = planes
    return np.stack([mean - tint, mean, mean + tint]).clip(DEEPEST, 0)
