"""Bark: flaking plates split by fissures, as on pine."""

import numpy as np

from ..fields import Canvas, shade
from ..masonry import laid
from ..material import Material


def make(c: Canvas) -> Material:
    across = c.count(9)
    plates = c.cells(across, max(2, round(across / c.vary(3))), wobble=0.1, round_=0.03)
    wood = c.colour("987860", "908478", "a89888")
    bark = laid(c, plates, plates.tinted(wood, 0.1), wood * 0.75, c.vary(0.12), c.vary(0.45), 0.2, 0.045, 0.05)
    layers = np.floor(c.noise(c.vary(16), 0.55, 2) * 1.5)
    return Material(shade(bark.albedo, layers * 0.05), bark.height + layers * 0.002, 0.9)
