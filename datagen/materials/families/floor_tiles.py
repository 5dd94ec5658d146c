"""Terracotta: plain or glazed square tiles, with flush grout that is often dark."""

from ..fields import Canvas, mix
from ..masonry import laid
from ..material import Material


def make(c: Canvas) -> Material:
    count = c.count(6, 0.5)
    cells = c.courses(count, count, bond=0, wobble=0.002)
    tile = c.colour("b07048", "d8d4c8", "c8b898")
    checker = (cells.index // count + cells.index % count) % 2 * c.chance(0.5)
    colour = cells.tinted(mix(tile, c.any_colour(), checker), c.vary(0.08), 0.02)
    grout = c.colour("383430", "585450", "b0a8a0")
    return laid(c, cells, colour, grout, c.vary(0.04), c.vary(0.01), 0.03, 0.0006, 0.002, 0.45)
