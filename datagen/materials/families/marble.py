"""Stone: polished and flat, with dark or pale veins."""

import numpy as np

from ..fields import Canvas, mix
from ..material import Material


def make(c: Canvas) -> Material:
    base = c.mottled(c.colour("e0dcd4", "c8b8a0", "405048", "383838", spread=0.12), 0.12, 0.04)
    for frequency in (c.vary(2), c.vary(5)):
        veins = np.exp(-np.abs(c.noise(frequency, 0.55, c.vary(2))) * c.vary(18)) * c.patches(3, 0.6, 0.8)
        base = mix(base, c.colour("505050", "786858", "c8c8c0"), veins)
    return Material(base, np.zeros_like(c.x), c.vary(0.35))
