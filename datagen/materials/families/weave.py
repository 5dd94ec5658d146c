"""Fabric: threads or canes going over and under, plain or checked."""

import numpy as np

from ..fields import Canvas, dome, mix
from ..material import Material


def make(c: Canvas) -> Material:
    count = 2 * c.count(12, 0.55)
    x, y = (axis * count for axis in c.wobbled(0.06 / count, count / 2))
    width = c.vary(0.43, 0.08)
    warp = dome(width - np.abs(x % 1 - 0.5), width)
    weft = dome(width - np.abs(y % 1 - 0.5), width)
    warp *= 1.1 + 0.6 * np.sin(np.pi * (y + np.floor(x)))
    weft *= 1.1 - 0.6 * np.sin(np.pi * (x + np.floor(y)))
    yarn = c.colour("c0a878", "d0c8b8") if c.chance(0.6) else c.any_colour()
    bands = np.sin(2 * np.pi * c.count(3) * np.floor(np.where(warp > weft, x, y)) / count) > c.vary(0.9, 0.6)
    albedo = mix(yarn, c.any_colour(), bands) * c.mottled(np.ones(3), 0.06)
    return Material(albedo, np.maximum(warp, weft) * c.vary(0.45) / count + 0.0003 * c.noise(120), 0.9)
