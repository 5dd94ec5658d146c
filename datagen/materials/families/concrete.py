"""Concrete: cast between boards, with air holes."""

import numpy as np

from ..fields import Canvas, step
from ..material import Material


def make(c: Canvas) -> Material:
    boards = c.courses(2, c.count(6), uneven=1, wobble=0.003)
    holes = step(2.1, 2.9, c.noise(c.vary(45), 0.4) + 0.4 * c.noise(4))
    seams = np.exp(-boards.edge / 0.002) * c.rng.normal(0, 0.004)
    height = boards.each() * 0.001 + seams - holes * c.vary(0.008) + 0.0003 * c.noise(60, 0.8)
    return Material(boards.tinted(c.mottled(c.colour("a0a09c", "b0a898", "808080")), 0.06, 0.01), height, 0.85)
