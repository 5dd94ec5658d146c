"""Foliage: a lawn or a meadow, green with dry blades."""

from .. import heaps
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    green, dry = c.colour("587830", "487038", "708838"), c.colour("a89860", "888050")
    colours = heaps.tints(c, [green] * c.count(4, 0.7) + [dry], 0.2)
    length = c.vary(0.07, 0.4)
    heap = heaps.blades(c, length, length * c.vary(0.07), c.vary(3.5), colours)
    return Material(c.mottled((green + dry) / 2.8, 0.25, 0.3), 0.004 * c.noise(8), heaps=[heap])
