"""Concrete: chamfered paving blocks."""

from ..fields import Canvas
from ..masonry import laid, mortar
from ..material import Material


def make(c: Canvas) -> Material:
    across = c.count(5)
    cells = c.courses(across, across * c.rng.integers(1, 3), bond=c.rng.choice([0, 0.5]), wobble=0.003)
    cement = c.colour("989894", "a08878", "787878")
    colour = cells.tinted(cement, c.vary(0.12, 0.6), 0.02)
    return laid(c, cells, colour, mortar(c, cement), c.vary(0.035), c.vary(0.12), 0.07, 0.003, 0.01)
