"""Ground: small chippings on grit, with a few larger stones."""

from .. import heaps
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    rock = c.colour("a0a0a0", "b0a490", "98a0a4", "908080")
    colours = heaps.tints(c, [rock, rock * 1.3, c.colour("a08060", "808080")], c.vary(0.22))
    chips = heaps.stones(c, c.vary(0.009, 0.35), c.vary(0.9, 0.5), colours, angular=c.chance(0.7))
    strays = heaps.stones(c, c.vary(0.022), c.vary(0.08, 0.6), colours, angular=True)
    return Material(c.mottled(rock * 0.8, 0.15, 0.25), 0.0012 * c.noise(70, 0.8), heaps=[chips, strays])
