"""Ground: dried mud, curling away from deep cracks."""

import numpy as np

from ..fields import Canvas, shade, step
from ..material import Material


def make(c: Canvas) -> Material:
    plates = c.cells(c.count(9), wobble=c.vary(0.045), round_=0.03)
    gap = plates.size * c.vary(0.03) * np.exp(0.4 * c.noise(10))
    top = step(gap * 0.3, gap * 1.4, plates.edge)
    curl = np.exp(-np.maximum(plates.edge, 0) / plates.size * 7) * c.rng.normal(0.02, 0.04)
    hairline = 1 - step(0, 0.002, c.cells(c.count(15), wobble=0.1).edge)
    height = (
        plates.size * (top * (c.vary(0.3) + curl)) - hairline * c.patches(6, 0.4) * 0.004 + 0.0005 * c.noise(30, 0.7)
    )
    mud = plates.tinted(c.mottled(c.colour("c0a898", "a89070", "988878", "b08058"), 0.08, 0.05), 0.04, 0.01)
    return Material(shade(mud, (top - 1) * c.vary(0.12)), height - height.mean(), 0.9)
