"""Ground: wind ripples, or trodden hollows."""

import numpy as np

from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    ripples = c.count(16)
    phase = 2 * np.pi * (c.y * ripples + c.x * c.rng.integers(-4, 5)) + c.noise(ripples / 4, 0.1) * c.vary(3)
    height = (np.sin(phase) + 0.3 * np.sin(2 * phase)) * c.vary(0.05) / ripples
    if c.chance(0.35):
        height = 0.3 * height - np.abs(c.noise(c.vary(7), 0.2)) * c.vary(0.008)
    albedo = c.mottled(c.colour("c8b088", "b09870", "d0c4a8", "c08858"), 0.04, 0.07)
    return Material(albedo, height + 0.0002 * c.noise(150), 0.9)
