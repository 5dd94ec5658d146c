"""Stone: rounded cobbles bedded in earth."""

from ..fields import Canvas
from ..masonry import laid, mortar
from ..material import Material


def make(c: Canvas) -> Material:
    cells = c.cells(c.count(9), jitter=0.75, round_=c.vary(0.08))
    stone = c.colour("888480", "988878", "707478")
    colour = cells.tinted(stone, c.vary(0.2))
    return laid(c, cells, colour, mortar(c, stone), c.vary(0.05), c.vary(0.22), 0.35, 0.012, roughness=0.6)
