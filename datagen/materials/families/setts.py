"""Stone: squared granite blocks in rows."""

from ..fields import Canvas
from ..masonry import laid, mortar
from ..material import Material


def make(c: Canvas) -> Material:
    rows = c.count(10)
    cells = c.courses(max(2, round(rows / c.vary(1.3, 0.2))), rows, uneven=0.6, wobble=0.035)
    stone = c.colour("888888", "908078", "686c70")
    colour = cells.tinted(stone, c.vary(0.22))
    return laid(c, cells, colour, mortar(c, stone), c.vary(0.1), c.vary(0.17), 0.18, 0.018, 0.04, 0.65)
