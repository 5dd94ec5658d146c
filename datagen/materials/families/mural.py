"""Plaster: flat art painted over a rough wall."""

from .. import art
from ..fields import Canvas
from ..material import Material
from . import brick, concrete, stucco


def make(c: Canvas) -> Material:
    wall = (brick, stucco, concrete)[c.rng.integers(3)].make(c)
    return Material(art.picture(c), wall.height, 0.7)
