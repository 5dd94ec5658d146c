"""Ground: dug earth, in clods and crumbs."""

import numpy as np

from .. import heaps
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    earth = c.colour("705840", "584838", "987858", "885838")
    lumps = np.abs(c.noise(c.vary(12, 0.4), 0.6)) * c.vary(0.008) + np.abs(c.noise(60, 0.6)) * 0.002
    clods = heaps.stones(c, c.vary(0.015), c.vary(0.25, 0.6), heaps.tints(c, [earth], 0.12), angular=True)
    return Material(c.mottled(earth, 0.12, 0.15), lumps - lumps.mean(), 0.95, [clods])
