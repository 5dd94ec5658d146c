"""Ambient occlusion of a relief, from its horizons."""

import numpy as np

from ..imaging import parallel, resample
from ..imaging.poisson import Field
from ..maps import HEIGHT_RANGE

REACH = 1 / 16  # of the longer side: what is further off hides no sky
LARGEST = 2048  # the side past which more pixels would add time and no visible occlusion
DIRECTIONS = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]
GROWTH = 1.6  # from one distance at which the horizon is sought to the next


def occlusion(height: Field, periodic: bool) -> Field:
    """The share of an even sky's light that reaches each point, from a height map with square pixels.

    In each direction, a horizon at the angle h above the surface's own plane hides sin²h of that light.
    """
    rows, columns = height.shape
    reach = max(2, int(REACH * max(rows, columns)))
    distances = reach / GROWTH ** np.arange(np.log(reach) / np.log(GROWTH) + 1)
    padded = resample.window(height, range(-reach, rows + reach), range(-reach, columns + reach), periodic)
    relief, result = padded * np.float32(HEIGHT_RANGE * max(rows, columns)), np.empty_like(height)

    def fill(band: slice) -> None:
        def moved(down: int, across: int) -> Field:
            return relief[reach + band.start + down : reach + band.stop + down, reach + across :][:, :columns]

        here = moved(0, 0).copy()
        slopes = (moved(1, 0) - moved(-1, 0)) / 2, (moved(0, 1) - moved(0, -1)) / 2
        hidden, weights, rise = np.zeros_like(here), np.zeros_like(here), np.empty_like(here)
        for down, across in DIRECTIONS:
            length = float(np.hypot(down, across))
            tangent = slopes[0] * (down / length) + slopes[1] * (across / length)
            horizon = tangent.copy()
            for steps in {max(1, round(distance / length)) for distance in distances}:
                np.subtract(moved(steps * down, steps * across), here, out=rise)
                rise *= 1 / (steps * length)
                np.maximum(horizon, rise, out=horizon)
            weight = 1 / (1 + np.square(tangent))  # on a slope, the directions crowd together uphill and downhill
            hidden += weight * np.square(horizon - tangent) / (1 + np.square(horizon))
            weights += weight
        result[band] = 1 - hidden / (weights * (1 + np.square(slopes[0]) + np.square(slopes[1])))

    parallel.each(fill, parallel.bands(rows, columns))
    return result
