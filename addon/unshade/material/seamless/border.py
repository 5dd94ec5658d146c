"""Where the picture of a tile begins. Any line would tile, but a clamped sampler or a mipmap shows an unusual one."""

import numpy as np
from numpy.typing import NDArray

from ...imaging.colour import Planes
from .guide import BRIGHTNESS, GAP, HEIGHT, SLOPE_ACROSS, SLOPE_DOWN

SURROUNDINGS = (1 / 80, 1 / 32, 1 / 14)  # of the width, to either side of a line
STRAYING = 0.5  # the cost of lying a whole width from the seam


def ordinary_column(tile: Planes, seam: NDArray[np.intp], choices: int) -> int:
    """Of the first columns, one near the seam that lies on no joint, and in no unusually plain stretch."""
    width, columns = tile.shape[2], np.arange(1, choices)
    planes = tile[[GAP, BRIGHTNESS, HEIGHT, SLOPE_DOWN, SLOPE_ACROSS]]
    steps = np.abs(planes - np.roll(planes, 1, 2)).mean(1)
    steps = _relative(np.vstack([steps, np.abs(tile[SLOPE_ACROSS]).mean(0)]))
    steps = np.max([np.roll(steps, shift, 1) for shift in (-1, 0, 1)], 0)  # a pixel here is several in the maps
    cost = np.maximum(steps - 1.05, 0).sum(0)
    for share in SURROUNDINGS:
        reach = max(2, round(share * width))
        spread = _around(np.square(planes).mean(1), reach) - np.square(_around(planes.mean(1), reach))
        contrast = _relative(np.vstack([np.sqrt(np.maximum(spread, 0)), _around(steps, reach)]))
        cost += np.maximum(1 - contrast, 0).sum(0) / 2
    return int(columns[(cost[columns] + STRAYING * np.abs(columns - np.median(seam)) / width).argmin()])


def _relative(lines: Planes) -> Planes:
    return (lines + 1e-3) / (lines.mean(1, keepdims=True) + 1e-3)


def _around(lines: Planes, reach: int) -> Planes:
    """The mean within reach of each column's left edge, around the tile."""
    return np.mean([np.roll(lines, shift, 1) for shift in range(1 - reach, reach + 1)], 0)
