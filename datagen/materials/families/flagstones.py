"""Stone: large slabs, fitted with narrow, deep joints."""

from ..fields import Canvas
from ..masonry import laid, mortar
from ..material import Material


def make(c: Canvas) -> Material:
    cells = c.cells(c.count(4), wobble=0.025, round_=0.015)
    stone = c.colour("988878", "a09888", "808488", "b09070")
    colour = cells.tinted(stone, c.vary(0.1), 0.03)
    return laid(c, cells, colour, mortar(c, stone), c.vary(0.015), c.vary(0.1), c.vary(0.07), 0.005, 0.012)
