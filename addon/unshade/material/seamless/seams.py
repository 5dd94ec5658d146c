"""The cheapest way through the overlap of a picture and its shifted self, by dynamic programming.

A seam runs from top to bottom. Each row has one place where it is cut, which may be any distance from that of the row
above, so that a seam can follow a bed joint sideways. Place i lies between the overlap's columns i and i + 1.
"""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from ...imaging.colour import Planes
from ...imaging.poisson import Field
from .guide import GAP

LENGTH = 0.1  # the cost of any step, which keeps a seam from wandering
EXPOSED = 1.5  # the cost of crossing a stone, against that of a difference
HIDDEN = 0.5  # the share of a difference that a gap hides
SLIVER = 16  # pixels: two gaps that are nearer than this should be one
BARRED = 1e6


def cost(guide: Planes, period: int) -> Field:
    """Of cutting at each pixel of the overlap.

    It is low where the two sides look alike, and just past a gap in either, where a stone ends as it would anyway.
    It is high between a gap of one side and a gap of the other, which would leave a sliver of stone.
    """
    right, left = guide[..., :-period], guide[..., period:]  # as the tile shows them, to either side of the seam
    difference = np.sqrt(np.square(right[GAP + 1 :] - left[GAP + 1 :]).sum(0))
    gap_left, gap_right = left[GAP], right[GAP, :, ::-1]
    sheltered = np.maximum(_beside(gap_left), _beside(gap_right)[:, ::-1])
    sliver = np.minimum(_behind(gap_left, SLIVER), _behind(gap_right, SLIVER)[:, ::-1]) - np.minimum(
        left[GAP], right[GAP]
    )
    return LENGTH + difference * (1 - HIDDEN * sheltered) + EXPOSED * (1 - sheltered + 2 * sliver)


def _beside(gap: Field) -> Field:
    """The most of a gap that lies close by to the left, above or below."""
    padded = np.pad(gap, [(2, 2), (0, 0)])
    return reduce(np.maximum, [_behind(gap, 4), padded[:-4], padded[4:]])


def _behind(gap: Field, reach: int) -> Field:
    """The most within this many pixels to the left, which is a power of two."""
    if reach == 1:
        return gap
    nearer = _behind(gap, reach // 2)
    further = nearer.copy()
    np.maximum(nearer[:, reach // 2 :], nearer[:, : -(reach // 2)], out=further[:, reach // 2 :])
    return further


def cheapest(costs: list[Field]) -> NDArray[np.float64]:
    """The cost per row of the best seam through each, all at once."""
    stack = np.full((len(costs[0]), len(costs), max(each.shape[1] for each in costs)), 100, np.float32)
    for index, each in enumerate(costs):
        stack[:, index, : each.shape[1]] = each
    return _totals(*_steps(stack))[-1].min(-1) / np.float64(len(stack))


def seam(costs: Field, closed: bool) -> NDArray[np.intp]:
    """The place in each row. A closed seam ends where it began."""
    if not closed:
        return _path(costs, None)
    middle = len(costs) // 2
    return _path(costs, int(_path(np.roll(costs, middle, 0), None)[middle]))


def _path(costs: Field, ends: int | None) -> NDArray[np.intp]:
    down, along = _steps(costs)
    if ends is not None:
        down[[0, -1]] += BARRED * (np.arange(down.shape[1]) != ends)
    totals = _totals(down, along)
    places = np.full(len(costs), totals[-1].argmin())
    for row in range(len(costs) - 1, 0, -1):
        places[row - 1] = (totals[row - 1] + np.abs(along[row] - along[row, places[row]])).argmin()
    return places


def _steps(costs: Field) -> tuple[Field, Field]:
    """The cost of passing down through each place, and of going to it from place 0 along the top of its row."""
    return (costs[..., 1:] + costs[..., :-1]) / 2, ((costs + np.roll(costs, 1, 0)) / 2)[..., :-1].cumsum(-1)


def _totals(down: Field, along: Field) -> Field:
    """The cost of the best seam from the top to each place."""
    totals = down.copy()
    for row in range(1, len(totals)):
        above, level = totals[row - 1], along[row]
        from_left = np.minimum.accumulate(above - level, -1) + level
        from_right = np.minimum.accumulate((above + level)[..., ::-1], -1)[..., ::-1] - level
        totals[row] += np.minimum(from_left, from_right)
    return totals
