"""Plaster: trowelled or roughcast render."""

import numpy as np

from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    frequency = c.vary(25, 0.6)
    bumps = c.noise(frequency, 0.55)
    height = (np.clip(bumps, -2, c.rng.uniform(0, 2.5)) * c.vary(0.05) / frequency) + c.noise(5) * 0.001
    return Material(c.mottled(c.colour("d8d0c0", "d0b080", "b8b8b8", "c89080"), 0.06, 0.03), height, 0.85)
