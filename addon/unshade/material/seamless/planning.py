"""Deciding where to cut."""

import numpy as np

from ...imaging.colour import Planes
from ...pipeline.map_set import MapSet
from ..resizing import shape_of
from . import courses, repeats, seams
from .courses import Warp
from .guide import guide
from .layout import Layout, from_seam

SMALLEST = 64  # pixels a side
KEPT = 0.61  # the least of each side, with some to spare for rounding
OVERLAP = 0.04  # the least that is left for a seam to wind through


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
    warp = Warp(courses.fall(picture), courses.fall(_turned(picture)))
    level = _levelled(picture, warp)
    width, height = _period(level, columns), _period(_turned(level), rows)

    fall = courses.unevenness(level, round(width)) * columns / (width * rows)
    lean = courses.unevenness(_turned(level), round(height)) * rows / (height * columns)
    evened = Warp(warp.fall + fall, warp.lean + lean)
    down, across = evened.inside(rows, columns)
    has_room = min(down.stop - down.start - height, across.stop - across.start - width) >= 3
    if has_room and (fall.any() or lean.any()):
        warp, level = evened, _levelled(picture, evened)
    down, across = warp.inside(rows, columns)

    left = seams.seam(seams.cost(level, round(width)), closed=False) + 1
    around = (np.arange(round(width)) - across.start) % round(width)
    cylinder = np.take_along_axis(level, from_seam(around, left[:, None], round(width))[None], 2)
    top = seams.seam(seams.cost(_turned(cylinder), round(height)), closed=True) + 1
    left = np.pad(left + across.start, (down.start, rows - down.stop), "edge")
    top += down.start
    origin = float(np.median(top)) / rows, float(np.median(left)) / columns
    return Layout(warp, (height / rows, width / columns), left / columns, top / rows, origin)


def _levelled(picture: Planes, warp: Warp) -> Planes:
    return warp.of_guide(picture)[:, *warp.inside(*picture.shape[1:])]


def _period(level: Planes, side: int) -> float:
    return repeats.period(level, int(np.ceil(KEPT * side)), level.shape[2] - max(4, int(OVERLAP * side)))


def _turned(planes: Planes) -> Planes:
    return np.ascontiguousarray(planes.swapaxes(1, 2))
