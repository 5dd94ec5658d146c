"""Predicts a large picture tile by tile, and joins the tiles with a Poisson solve."""

from collections.abc import Callable
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from . import poisson
from .colour import LogGain

TILE = 768  # at most this many pixels a side are kept from one run of the network
MARGIN = 64  # context that a tile sees beyond them
GRID = 32  # tiles start on the network's coarsest stride, so that neighbours agree closely
SPREAD = 48  # the distance over which a step between two tiles fades


def joined(
    predict: Callable[[range, range], LogGain], shape: tuple[int, ...], periodic: bool, done: Callable[[int], None]
) -> LogGain:
    """Call `predict(rows, columns)` on overlapping windows, and `done(pixels)` after each.

    The result has each tile's own gradients inside it, and the mean of both tiles' gradients across a seam.
    A periodic picture's windows run past its edges, and its edges are seams too.
    """
    spans = [_spans(side) for side in shape]
    result = np.empty((*shape, 3), np.float32)
    # The steps at each seam, by axis and position: half of what one tile says of its two sides, less the other's.
    steps: dict[tuple[int, int], NDArray[np.float32]] = {}
    for core in product(*spans):
        seen = [_with_margin(span, side, periodic) for span, side in zip(core, shape, strict=True)]
        tile = predict(*seen)
        kept = [slice(c.start - s.start, c.stop - s.start) for c, s in zip(core, seen, strict=True)]
        place = [slice(span.start, span.stop) for span in core]
        result[tuple(place)] = tile[tuple(kept)]
        for axis, other in ((0, 1), (1, 0)):
            lines = tile.swapaxes(0, axis)[:, kept[other]]
            for seam, sign in ((core[axis].start, 0.5), (core[axis].stop, -0.5)):
                if periodic or 0 < seam < shape[axis]:
                    at = seam - seen[axis].start
                    step = steps.setdefault((axis, seam % shape[axis]), np.zeros((shape[other], 3), np.float32))
                    step[place[other]] += sign * (lines[at - 1] + lines[at])
        done(len(core[0]) * len(core[1]))
    for channel in range(3 if steps else 0):
        source = np.zeros(shape, np.float32)
        for (axis, seam), step in steps.items():
            source.swapaxes(0, axis)[seam - 1] += step[:, channel]
            source.swapaxes(0, axis)[seam] -= step[:, channel]
        result[..., channel] -= poisson.solve(source, "periodic" if periodic else "free", SPREAD**-2)
    return result


def _spans(side: int) -> list[range]:
    count = -(-side // TILE)
    starts = [side * number // count // GRID * GRID for number in range(count)]
    return [range(start, stop) for start, stop in pairwise([*starts, side])]


def _with_margin(span: range, side: int, periodic: bool) -> range:
    start, stop = span.start - MARGIN, span.stop + MARGIN
    return range(start, stop) if periodic else range(max(start, 0), min(stop, side))
