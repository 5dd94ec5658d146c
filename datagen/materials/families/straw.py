"""Foliage: straw, pine needles or sticks, loose or combed into thatch."""

import numpy as np

from .. import heaps
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    stalk = c.colour("c0a868", "986840", "888070")
    radius, spread = c.vary(0.004, 0.5), c.rng.choice([0.2, np.pi, np.pi])
    heap = heaps.twigs(c, radius * c.vary(45), radius, c.vary(2), heaps.tints(c, [stalk], 0.2), spread)
    return Material(c.mottled(stalk * 0.7, 0.2, 0.2), 0.001 * c.noise(30), heaps=[heap])
