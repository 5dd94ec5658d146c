"""Deciding where to cut."""

from dataclasses import replace

import numpy as np

from ...imaging import parallel
from ...imaging.colour import Planes
from ...pipeline.map_set import MapSet
from ..resizing import shape_of
from . import courses, repeats, seams, threads
from .border import ordinary_column
from .guide import guide, turned
from .layout import Indices, Layout, from_seam
from .warp import Warp

SMALLEST = 64  # pixels a side
KEPT = 0.605  # the least of each side, with some to spare for rounding
OVERLAP = 0.04  # the least that is left for a seam to wind through
BLOTCHES = 2.5  # waves along the shorter side, up to which a change is evened out


def check_shape(shape: tuple[int, ...]) -> None:
    if min(shape[:2]) < SMALLEST:
        raise ValueError(
            f"{shape[1]}×{shape[0]} pixels is too small to tile; use a photo, or corners, of at least {SMALLEST} a side"
        )


def plan(maps: MapSet) -> Layout:
    """From the albedo, and the slopes if there are any."""
    check_shape(shape_of(maps))
    picture = guide(maps)
    rows, columns = picture.shape[1:]
    warp = Warp.in_perspective(*parallel.each(courses.fall, [picture, turned(picture)]))
    level = _levelled(picture, warp)
    sideways = turned(level)
    both_ways = [(level, columns), (sideways, rows)]
    (width, across_repeat), (height, down_repeat) = parallel.each(lambda way: _period(*way), both_ways)

    fall = courses.unevenness(level, round(width)) * columns / (width * rows)
    lean = courses.unevenness(sideways, round(height)) * rows / (height * columns)
    evened = replace(warp, fall=warp.fall + fall, lean=warp.lean + lean)
    down, across = evened.inside(rows, columns)
    if (fall.any() or lean.any()) and min(down.stop - down.start - height, across.stop - across.start - width) >= 4:
        warp, level = evened, _levelled(picture, evened)
    down, across = warp.inside(rows, columns)

    left, cylinder = _rolled_up(level, round(width), closed=False)
    top, torus = _rolled_up(turned(cylinder), round(height), closed=True)
    origin = (
        (down.start + ordinary_column(torus, top, level.shape[1] - round(height))) / rows,
        (across.start + ordinary_column(turned(torus), left, level.shape[2] - round(width))) / columns,
    )
    return Layout(
        warp,
        threads.in_step(maps, warp, (height / rows, width / columns), (rows, columns)),
        np.pad(left + across.start, (down.start, rows - down.stop), "edge") / columns,
        np.roll(top + down.start, across.start) / rows,
        origin,
        (_blotch_waves(rows, columns, down_repeat), _blotch_waves(columns, rows, across_repeat)),
    )


def _rolled_up(picture: Planes, period: int, closed: bool) -> tuple[Indices, Planes]:
    """The first column past the best seam in each row, and the picture cut there so that it tiles sideways."""
    seam = seams.seam(seams.cost(picture, period), closed) + 1
    return seam, np.take_along_axis(picture, from_seam(np.arange(period), seam[:, None], period)[None], 2)


def _blotch_waves(side: int, other: int, repeat: int) -> float:
    """Fewer than a regular pattern makes, so that it is not evened out with the blotches."""
    return min(BLOTCHES * min(max(side / other, 1), 4), 0.5 * side / max(repeat, 1))


def _levelled(picture: Planes, warp: Warp) -> Planes:
    return warp.planes(picture)[:, *warp.inside(*picture.shape[1:])]


def _period(level: Planes, side: int) -> tuple[float, int]:
    return repeats.period(level, int(np.ceil(KEPT * side)), level.shape[2] - max(4, int(OVERLAP * side)))
