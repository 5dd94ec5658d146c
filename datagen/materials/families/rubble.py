"""Ground: broken rock, large over small."""

from .. import heaps
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    rock = c.colour("a8a098", "989ca0", "a89078", "887c78")
    colours, radius = heaps.tints(c, [rock, rock, c.colour("b8b0a8", "887060")], c.vary(0.2)), c.vary(0.03, 0.4)
    large = heaps.stones(c, radius, c.vary(0.8, 0.6), colours, angular=True)
    small = heaps.stones(c, radius / 3, c.vary(0.9), colours, angular=True)
    return Material(c.mottled(rock * 0.8, 0.2, 0.25), 0.002 * c.noise(40, 0.8), heaps=[large, small])
