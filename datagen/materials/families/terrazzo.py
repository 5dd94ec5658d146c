"""Concrete: ground flat, with chips of dark and pale stone."""

import numpy as np

from ..fields import Canvas, mix, step
from ..material import Material


def make(c: Canvas) -> Material:
    albedo = c.mottled(c.colour("b8b0a8", "909090", "c8b8a0"), 0.05)
    for count in (c.count(45), c.count(18)):
        chips = c.cells(count)
        cover = step(0, 1 / c.size, chips.edge - chips.size * (0.16 + 0.1 * chips.each()))
        albedo = mix(albedo, chips.tinted(c.colour("686460", "988878"), 0.8, 0.12), cover)
    return Material(albedo, np.zeros_like(c.x), c.vary(0.5))
