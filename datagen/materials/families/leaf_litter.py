"""Foliage: fallen leaves and twigs on a forest floor."""

from .. import heaps
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    colours = [c.colour("a07040", "886040", "c09848", "984828", "685038") for _ in range(3)]
    leaves = heaps.leaves(c, c.vary(0.09, 0.45), c.vary(1.8, 0.5), heaps.tints(c, colours, 0.25), 0.45)
    twigs = heaps.twigs(c, 0.2, c.vary(0.003), c.vary(0.06), heaps.tints(c, [c.colour("786050")], 0.3))
    return Material(c.mottled(colours[0] * 0.6, 0.25, 0.3), 0.002 * c.noise(30, 0.8), heaps=[leaves, twigs])
