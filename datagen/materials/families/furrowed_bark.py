"""Bark: ridges between deep furrows, as on oak."""

import numpy as np

from ..fields import Canvas, shade, step
from ..material import Material


def make(c: Canvas) -> Material:
    frequency = c.vary(9, 0.35)
    ridges = np.minimum(np.abs(c.noise(frequency, 0.5, c.vary(4.5))), 0.9) ** 0.7
    scales = c.cells(c.count(frequency * 3), c.count(frequency * 2), wobble=0.15)
    flakes = scales.each() * 0.002 + scales.tilt(0.15) + step(0, 0.003, scales.edge) * 0.003
    height = ridges * c.vary(0.4) / frequency + flakes + 0.001 * c.noise(60, 0.8, 2)
    wood = scales.tinted(c.mottled(c.colour("988870", "787068", "a89880", "806048"), 0.15, 0.15), 0.08, 0.03)
    return Material(shade(wood, (ridges - 1) * c.vary(0.2)), height - height.mean(), 0.9)
