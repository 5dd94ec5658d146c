"""Plaster: a coat that has fallen away from the wall behind it."""

import numpy as np

from ..fields import Canvas, mix
from ..material import Material
from . import brick, cobblestone


def make(c: Canvas) -> Material:
    wall = brick.make(c) if c.chance(0.6) else cobblestone.make(c)
    coat = c.patches(c.vary(3), c.vary(0.6, 0.2), 0.03, 0.62)
    level = np.quantile(wall.height, 0.9) + c.vary(0.008) + 0.0006 * c.noise(20, 0.7)
    albedo = mix(wall.albedo, c.mottled(c.colour("d0c8b8", "c8b088", "a8a8a0"), 0.12, 0.05), coat)
    return Material(albedo, wall.height + (level - wall.height) * coat)
