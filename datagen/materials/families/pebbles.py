"""Ground: a deep heap of rounded river stones."""

import numpy as np

from .. import heaps
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    colours = [c.colour("a09890", "8890a0", "b09888", "c0b8a8", "787878") for _ in range(4)]
    heap = heaps.stones(c, c.vary(0.04, 0.5), c.vary(2.6, 0.2), heaps.tints(c, colours, c.vary(0.18)), depth=3)
    return Material(c.mottled(np.mean(colours, 0) * 0.85), 0.002 * c.noise(30), heaps=[heap])
