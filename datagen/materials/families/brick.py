"""Terracotta: a brick wall in running bond, some bricks burnt dark."""

from ..fields import Canvas, shade
from ..masonry import laid, mortar
from ..material import Material


def make(c: Canvas) -> Material:
    across = c.count(5)
    cells = c.courses(across, 2 * round(across * 1.5), uneven=0.1, wobble=c.vary(0.015))
    clay = c.colour("a05838", "884838", "b88058", "c0a070")
    colour = shade(cells.tinted(clay, c.vary(0.18)), -1.0 * (cells.each() > c.vary(1.8)))
    return laid(
        c, cells, colour, mortar(c, clay), c.vary(0.15, 0.2), c.vary(0.15, 0.5), rough=c.vary(0.018), uneven=0.02
    )
