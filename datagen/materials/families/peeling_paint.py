"""Plaster: paint that cracks and lifts off in flakes."""

import numpy as np

from ..fields import Canvas, mix, step
from ..material import Material


def make(c: Canvas) -> Material:
    flakes = c.cells(c.count(6), c.count(14), wobble=0.07)
    crack = step(0.0005, c.vary(0.004), flakes.edge + 0.003 * c.noise(5))
    coat = crack * c.patches(c.vary(6), c.vary(0.82, 0.1), 0.03)
    lift = np.exp(-flakes.edge / 0.015) * np.maximum(flakes.each(), 0) * c.vary(0.006)
    albedo = mix(c.mottled(c.colour("c8b090", "b0a8a0", "786858")), c.mottled(c.any_colour(), 0.06, 0.03), coat)
    return Material(albedo, coat * (0.003 + lift) + 0.0004 * c.noise(30, 0.7), 0.85 - 0.3 * coat)
