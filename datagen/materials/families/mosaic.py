"""Stone: a figure set in small pale and dark tesserae."""

from ..fields import Canvas, mix, sample
from ..masonry import laid, mortar
from ..material import Material


def make(c: Canvas) -> Material:
    count = c.count(28, 0.3)
    cells = c.courses(count, count, uneven=0.7, wobble=0.09)
    figure = sample(c.patches(c.vary(4), c.vary(0.3), rough=0), c.x - cells.dx, c.y - cells.dy)
    pale = c.colour("d0c0a8", "c8c4b8", spread=0.12)
    colour = cells.tinted(mix(pale, c.colour("484440", "784030", "384860"), figure), 0.12, 0.03)
    return laid(c, cells, colour, mortar(c, pale), c.vary(0.14), c.vary(0.3), 0.15, 0.02, 0.05, 0.6)
