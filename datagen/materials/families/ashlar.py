"""Stone: dressed or rock-faced blocks."""

from ..fields import Canvas
from ..masonry import laid, mortar
from ..material import Material


def make(c: Canvas) -> Material:
    across = c.count(3)
    cells = c.courses(across, across * 2, uneven=c.rng.random())
    stone = c.colour("c0b090", "b0a8a0", "a88068")
    colour = cells.tinted(stone, c.vary(0.12), 0.03)
    return laid(c, cells, colour, mortar(c, stone), c.vary(0.04), c.vary(0.1, 0.5), 0.12, c.vary(0.02, 0.6), 0.02)
