"""The surface model's maps. Its three planes are the normal's x (right) and y (up), and the roughness."""

import numpy as np
from numpy.typing import NDArray

from ..imaging import parallel, poisson
from ..imaging.colour import Planes
from ..maps import HEIGHT_RANGE

STEEPEST = 0.97  # the sine of the largest tilt, a slope of 4
DRIFT = 1 / 8  # of the longer side: swells much wider than this are mostly summed error, and are levelled


def normal(planes: Planes) -> Planes:
    """Unit vectors."""
    tilt = planes[:2] * (STEEPEST / np.sqrt(np.maximum(np.square(planes[:2]).sum(0), STEEPEST**2)))
    return np.stack([*tilt, np.sqrt(1 - np.square(tilt).sum(0))])


def roughness(planes: Planes) -> Planes:
    return planes[2:].clip(0, 1)


def slopes(normals: Planes) -> Planes:
    """The rise from one row to the next and from one column to the next, in pixel widths."""
    return np.stack([normals[1], -normals[0]]) / normals[2]


def height(slopes: NDArray[np.floating], periodic: bool) -> poisson.Field:
    """The surface whose slopes are nearest to these, less their overall tilt. 0.5 is its mean level."""
    shape = slopes.shape[1:]
    source = np.zeros(shape, np.float32)
    for axis, slope in enumerate(slopes):
        tilt = np.float32(slope.mean(dtype=np.float64))
        lines, target = slope.swapaxes(0, 1 - axis), source.swapaxes(0, 1 - axis)
        for band in parallel.bands(len(lines), 1, pixels=64):
            line = lines[band].astype(np.float32) - tilt
            between = (line + np.roll(line, -1, 1)) / 2
            between[:, -1] *= periodic
            target[band] += between - np.roll(between, 1, 1)
    field = poisson.solve(source, "periodic" if periodic else "free", (DRIFT * max(shape)) ** -2)
    field /= HEIGHT_RANGE * max(shape)
    field += 0.5
    return field.clip(0, 1, out=field)
