"""Stone: rough stones stacked without mortar."""

from ..fields import Canvas
from ..masonry import laid
from ..material import Material


def make(c: Canvas) -> Material:
    across = c.count(5)
    cells = c.cells(across, round(across * c.vary(2, 0.25)), wobble=0.035, round_=0.05)
    cells.size *= 0.6
    stone = c.colour("989080", "a89878", "808080")
    colour = cells.tinted(stone, c.vary(0.2))
    return laid(c, cells, colour, stone * 0.8, c.vary(0.05), c.vary(0.55), 0.25, 0.035, 0.08)
