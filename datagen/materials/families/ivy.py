"""Foliage: a wall of hanging leaves, many deep."""

from .. import heaps
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    green = c.colour("587828", "386030", "709030", "904030")
    colours = heaps.tints(c, [green], c.vary(0.15))
    heap = heaps.leaves(c, c.vary(0.13, 0.35), c.vary(3.2), colours, c.vary(1.4), hanging=True)
    return Material(c.mottled(green * 0.8), 0.002 * c.noise(20), heaps=[heap])
