"""Ground: a heap of like things, such as nuts, beans or berries."""

from .. import heaps
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    colour = c.colour("b08048", "c8a870", "784028", "a03828", "88a048", "d0c0a0")
    heap = heaps.stones(c, c.vary(0.035, 0.4), 3, heaps.tints(c, [colour], c.vary(0.1)), depth=4)
    return Material(c.mottled(colour), 0.002 * c.noise(30), heaps=[heap])
