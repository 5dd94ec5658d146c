"""Fabric: a printed sheet, flat or creased."""

import numpy as np

from .. import art
from ..fields import Canvas
from ..material import Material


def make(c: Canvas) -> Material:
    creases = np.abs(c.noise(c.vary(3), 0.1, c.vary(2.5))) * c.vary(0.008, 0.6)
    return Material(art.picture(c), creases + 0.0001 * c.noise(150), 0.9)
