"""Cuts a large picture into tiles, and joins the U-Net's with a Poisson solve."""

from collections.abc import Callable
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from ..imaging import poisson, resample
from ..imaging.colour import Planes
from ..imaging.parallel import CORES

TILE = 1056  # at most this many pixels, squared, are kept from one run of the U-Net
MARGIN = 64  # context that a tile sees beyond them
GRID = 32  # tiles start on the network's coarsest stride, so that neighbours agree closely
PLANES = 6
SPREAD = 48  # the distance over which a step between two tiles fades

REFINER_TILE = 704  # each core takes a tile; larger ones outgrow the memory that the U-Net has left warm
REACH = 48  # the refiner sees no further from a block of its grid
REFINER_GRID = 8
FADE = 2 * REFINER_GRID


def joined(
    predict: Callable[[range, range], Planes], shape: tuple[int, ...], periodic: bool, done: Callable[[int], None]
) -> Planes:
    """Call `predict(rows, columns)` on overlapping windows, and `done(pixels)` after each.

    The result has each tile's own gradients inside it, and the mean of both tiles' gradients across a seam.
    A periodic picture's windows run past its edges, and its edges are seams too.
    """
    longest = TILE if shape[0] * shape[1] > TILE**2 else 4 * TILE
    result = np.empty((PLANES, *shape), np.float32)
    # The steps at each seam, by axis and position: half of what one tile says of its two sides, less the other's.
    steps: dict[tuple[int, int], NDArray[np.float32]] = {}
    for core in product(*(_spans(side, longest, GRID) for side in shape)):
        seen = [around(span, side, periodic, MARGIN) for span, side in zip(core, shape, strict=True)]
        tile = predict(*seen)
        kept = [slice(c.start - s.start, c.stop - s.start) for c, s in zip(core, seen, strict=True)]
        place = [slice(span.start, span.stop) for span in core]
        result[:, place[0], place[1]] = tile[:, kept[0], kept[1]]
        for axis, other in ((0, 1), (1, 0)):
            lines = tile.swapaxes(1, 1 + axis)[..., kept[other]]
            for seam, sign in ((core[axis].start, 0.5), (core[axis].stop, -0.5)):
                if periodic or 0 < seam < shape[axis]:
                    at = seam - seen[axis].start
                    step = steps.setdefault((axis, seam % shape[axis]), np.zeros((PLANES, shape[other]), np.float32))
                    step[:, place[other]] += sign * (lines[:, at - 1] + lines[:, at])
        done(len(core[0]) * len(core[1]))
    for plane in range(PLANES if steps else 0):
        source = np.zeros(shape, np.float32)
        for (axis, seam), step in steps.items():
            source.swapaxes(0, axis)[seam - 1] += step[plane]
            source.swapaxes(0, axis)[seam] -= step[plane]
        result[plane] -= poisson.solve(source, "periodic" if periodic else "free", SPREAD**-2)
    return result


def for_refiner(shape: tuple[int, int]) -> list[tuple[range, range]]:
    """The tiles are made lower until every core has as many, or their margins would cost too much."""
    columns, count = _spans(shape[1], REFINER_TILE, REFINER_GRID), -(-shape[0] // REFINER_TILE)
    while count * len(columns) % CORES and shape[0] // (count + 1) >= 8 * REACH:
        count += 1
    return list(product(_spans(shape[0], -(-shape[0] // count), REFINER_GRID), columns))


def closed(
    predict: Callable[[tuple[range, range]], Planes], core: tuple[range, range], shape: tuple[int, int], axis: int = 0
) -> Planes:
    """A refiner's tile of a periodic picture.

    Where the refiner's grid does not divide a side, the last pixels fade into a run on the grid of the first ones.
    """
    if axis == 2:
        return predict(core)
    result, span, side = closed(predict, core, shape, axis + 1), core[axis], shape[axis]
    if span.stop == side and side % REFINER_GRID and len(span) >= FADE:
        end = range(side - FADE, side)
        strip = closed(predict, (core[0], end) if axis else (end, core[1]), shape, axis + 1)
        last = result.swapaxes(1 + axis, 2)[..., -FADE:]
        last += (strip.swapaxes(1 + axis, 2) - last) * np.linspace(0, 1, FADE, dtype=np.float32)
    return result


def under(guide: Planes, shape: tuple[int, ...], rows: range, columns: range, step: int, periodic: bool) -> Planes:
    """The guide under a tile of a picture of `shape`, with one pixel for each `step` × `step` of the tile's."""
    y, x = (
        (np.arange(span.start, span.stop, step) + step / 2) * guide.shape[1 + axis] / shape[axis]
        for axis, span in enumerate((rows, columns))
    )
    return resample.interpolate(guide, y, x, periodic, axis=1)


def around(span: range, side: int, periodic: bool, margin: int) -> range:
    start, stop = span.start - margin, span.stop + margin
    return range(start, stop) if periodic else range(max(start, 0), min(stop, side))


def _spans(side: int, longest: int, grid: int) -> list[range]:
    count = -(-side // longest)
    starts = [side * number // count // grid * grid for number in range(count)]
    return [range(start, stop) for start, stop in pairwise([*starts, side])]
