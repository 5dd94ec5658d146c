"""Fabric: twisted cords side by side, like rope or knitting."""

import numpy as np

from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    count = 2 * c.count(5, 0.45)
    x, y = (axis * count for axis in c.wobbled(0.1 / count, 3, 0.1))
    twist = y + x % 1 * c.vary(1.3, 0.2) * (np.floor(x) % 2 * 2 - 1 if c.chance(0.5) else 1)
    cords = np.sqrt(np.abs(np.sin(np.pi * x))) * (0.6 + 0.4 * np.sqrt(np.abs(np.sin(np.pi * twist))))
    height = (cords + 0.02 * np.sin(twist * 14 * np.pi)) * c.vary(0.8) / count
    fibre = c.colour("c0a070", "d0c8b0") if c.chance(0.6) else c.any_colour()
    return Material(c.mottled(fibre, 0.08), height - height.mean() + 0.0004 * c.noise(100), 0.9)
