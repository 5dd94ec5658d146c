"""Things outside the frame that throw shadows into it."""

import numpy as np

from .lighting import Sun
from .mesh import Mesh, sheets

KINDS = {  # how many cards, and their typical length and width in widths of the square
    "wall": (1, 3.0, 0.8),
    "poles": (4, 2.0, 0.06),
    "foliage": (450, 0.07, 0.04),
}


def occluder(kind: str, sun: Sun, rng: np.random.Generator) -> Mesh:
    """Level cards between the sun and the square. The farther they are, the softer their shadows."""
    count, length, width = KINDS[kind]
    corners = np.array([[-1 - 1j, 1 - 1j], [-1 + 1j, 1 + 1j]]) / 2
    scale = np.exp(rng.normal(0, 0.3, (count, 1, 1)))
    cards = (corners.real * length + 1j * corners.imag * width) * scale
    clumps = rng.uniform(0, 1, (count // 30 + 4, 2)) @ [1, 1j]
    places = rng.choice(clumps, count) + rng.normal(0, 0.08, (count, 2)) @ [1, 1j]
    cards = cards * np.exp(2j * np.pi * rng.random((count, 1, 1))) + places[:, None, None]
    distance = rng.uniform(0.7, 1.3, (count, 1, 1, 1)) * rng.uniform(1, 3)
    points = np.stack([cards.real, cards.imag, np.zeros(cards.shape)], -1) + sun.direction * distance
    return sheets(points, np.ones(4), np.zeros(2), np.ones((1, 1, 4)))
