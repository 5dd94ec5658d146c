"""Wood: boards with grain, dark knots and open gaps."""

import numpy as np

from ..fields import Canvas, sample, shade, step
from ..material import Material


def make(c: Canvas) -> Material:
    boards = c.courses(c.rng.integers(1, 3), c.count(7), uneven=1, wobble=0.004)
    fibres = sample(c.noise(c.vary(50), 0.8, 25).T, c.x + boards.each(), c.y)
    rings = np.sin(sample(c.noise(6, 0.1, 6).T, c.x + boards.each(), c.y) * c.vary(12))
    knots = step(2.4, 3, c.noise(10, 0))
    wood = boards.tinted(c.colour("a88058", "888078", "705038", "c8a878"), c.vary(0.18))
    albedo = shade(wood, fibres * c.vary(0.13) + rings * c.vary(0.1) - knots)
    top = step(0, boards.size * c.vary(0.04), boards.edge)
    height = top * boards.size * c.vary(0.2, 0.6) + boards.tilt(0.01) + fibres * c.vary(0.0004, 0.7)
    return Material(albedo, height - height.mean(), c.vary(0.65, 0.2))
