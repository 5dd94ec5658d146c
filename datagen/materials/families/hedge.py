"""Foliage: a dense shrub or ground cover."""

from .. import heaps
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    green = c.colour("487030", "688838", "507858", "789048")
    colours = heaps.tints(c, [green, green * [1.3, 1.2, 0.9]], c.vary(0.15))
    heap = heaps.leaves(c, c.vary(0.08, 0.4), c.vary(3.5), colours, c.vary(2))
    return Material(c.mottled(green * 0.75), 0.004 * c.noise(20), heaps=[heap])
