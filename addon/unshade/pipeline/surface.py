"""The surface model's maps. Its three planes are the normal's x (right) and y (up), and the roughness."""

import numpy as np

from ..imaging.colour import Planes

STEEPEST = 0.97  # the sine of the largest tilt, a slope of 4


def normal(planes: Planes) -> Planes:
    """Unit vectors."""
    tilt = planes[:2] * (STEEPEST / np.sqrt(np.maximum(np.square(planes[:2]).sum(0), STEEPEST**2)))
    return np.stack([*tilt, np.sqrt(1 - np.square(tilt).sum(0))])


def roughness(planes: Planes) -> Planes:
    return planes[2:].clip(0, 1)


def slopes(normals: Planes) -> Planes:
    """The rise from one row to the next and from one column to the next, in pixel widths."""
    return np.stack([normals[1], -normals[0]]) / normals[2]
