"""Pieces set in joints: what the walls and pavings have in common."""

import numpy as np

from ..mesh import Array
from .fields import Canvas, Cells, dome, mix, step
from .material import Material


def laid(
    c: Canvas,
    cells: Cells,
    colour: Array,
    filler: Array,
    joint: float,
    depth: float,
    shoulder: float = 0.08,
    rough: float = 0.01,
    uneven: float = 0.03,
    roughness: float = 0.8,
) -> Material:
    """Lengths are in piece sizes: the joint's width and depth, the worn shoulder, the face's bumps and tilt."""
    size = cells.size
    inside = cells.edge - size * (joint / 2 + rough * 0.8 * c.noise(3 / size, 0.7))
    face = size * (depth + uneven * cells.each() * 0.7 + rough * c.noise(1.5 / size, 0.62)) + cells.tilt(uneven * 2)
    height = dome(inside, size * shoulder) * np.maximum(face, 0) + 0.0003 * c.noise(100, 0.7)
    piece = step(-0.5 / c.size, 1 / c.size, inside)
    albedo = mix(c.mottled(filler, 0.12, 0.18), c.mottled(np.ones(3)) * colour, piece)
    return Material(albedo, height, 0.9 + (c.vary(roughness, 0.15) - 0.9) * piece)


def mortar(c: Canvas, stone: Array) -> Array:
    """Joints are pale, dark, or as light as the stone, so that their darkness alone says nothing."""
    kind = c.rng.random()
    if kind < 0.5:
        return stone * c.vary(0.85, 0.2)
    return c.colour("b0a898", "98948c", "a89878") if kind < 0.8 else c.colour("484440", "585040")
