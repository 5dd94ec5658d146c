"""Ground: black and white stones together."""

from .. import heaps
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    colours = [c.colour("383838", "484440"), c.colour("d8d4c8", "c8c0b0"), c.colour("988068", "888888")]
    heap = heaps.stones(c, c.vary(0.025, 0.45), c.vary(2, 0.2), heaps.tints(c, colours, 0.2), c.chance(0.3))
    return Material(c.mottled(colours[2]), 0.002 * c.noise(30), heaps=[heap])
