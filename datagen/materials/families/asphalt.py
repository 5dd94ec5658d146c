"""Asphalt: chippings in tar, with cracks, dark repairs and a painted line."""

import numpy as np

from ..fields import Canvas, mix, shade, step
from ..material import Material


def make(c: Canvas) -> Material:
    grit = c.noise(c.vary(100), 0.4)
    albedo = shade(c.mottled(c.colour("606060", "787470", "484848"), 0.1), grit * c.vary(0.2))
    albedo = shade(albedo, -0.6 * (c.courses(2, 2, uneven=1, wobble=0.005).each() > 0.9))
    line = step(0, 0.003, c.vary(0.04) - np.abs(c.x - c.rng.random())) * c.patches(40, 0.9) * c.chance(0.6)
    albedo = mix(albedo, c.colour("d8d8d0", "d0b040", spread=0.1), line)
    cracks = (1 - step(0, c.vary(0.004), c.cells(c.count(4), wobble=0.08).edge)) * c.patches(3, 0.5, 0.3)
    return Material(albedo, grit * c.vary(0.0006) - cracks * 0.015, c.vary(0.7, 0.15))
