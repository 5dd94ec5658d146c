"""Terracotta: overlapping rows of curved or flat tiles."""

import numpy as np

from ..fields import Canvas, step
from ..material import Material


def make(c: Canvas) -> Material:
    across, down = c.count(9, 0.3), c.count(6, 0.3)
    barrel = c.chance(0.6)
    cells = c.courses(across, down, bond=0 if barrel else 0.5, wobble=0.015)
    curve = np.cos(cells.dx * across * np.pi) ** 2 * c.vary(0.35) if barrel else step(0, 0.004, cells.edge) * 0.1
    height = (curve - cells.dy * down * c.vary(0.2) + cells.each() * 0.015) / across + cells.tilt(0.03)
    clay = cells.tinted(c.colour("b06840", "985038", "c08860", "606468"), c.vary(0.15))
    return Material(c.mottled(np.ones(3), 0.18) * clay, height + 0.0003 * c.noise(60, 0.7), c.vary(0.7, 0.2))
