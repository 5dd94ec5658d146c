"""What is scanned: overlapping solids over the unit square, which Blender later fuses into one skin."""

from collections.abc import Callable, Sequence

import numpy as np

from ..mesh import Array

Vector = Sequence[float] | Array

FLOOR = -0.03
"""What lies below this is cut off, as a scan has no underside."""


def noise(points: Array, frequency: float, rng: np.random.Generator, octaves: int = 3) -> Array:
    """A sum of plane waves with a deviation of about 1, which is defined throughout space."""
    scales = np.repeat(2.1 ** np.arange(octaves), 8)
    waves = rng.standard_normal((3, len(scales))) * scales * frequency * 3.6
    return np.sin(points @ waves + rng.uniform(0, 7, len(scales))) @ (1 / scales) / 2.3


def solid(centre: Vector, radii: Vector, squareness: float, turn: float = 0) -> Array:
    """A superellipsoid as a grid of points: a ball at a squareness of 2, and nearly a box at 12."""
    latitude, longitude = np.meshgrid(np.linspace(-1, 1, 49) * np.pi / 2, np.linspace(0, 2 * np.pi, 97), indexing="ij")
    ring = np.cos(latitude) * np.exp(1j * longitude)
    points = np.stack([ring.real, ring.imag, np.sin(latitude)], -1)
    points *= radii / np.linalg.norm(points, squareness, -1, keepdims=True)
    turned = (points[..., 0] + 1j * points[..., 1]) * np.exp(1j * turn)
    return np.stack([turned.real, turned.imag, points[..., 2]], -1) + centre


def _lumpy(points: Array, amount: float, frequency: float, rng: np.random.Generator) -> Array:
    return points + np.stack([noise(points, frequency, rng) for _ in range(3)], -1) * amount


def _ground() -> Array:
    return solid((0.5, 0.5, -0.06), (0.5, 0.5, 0.06), 12)


def rock(rng: np.random.Generator) -> list[Array]:
    parts = [solid(rng.normal((0.5, 0.5, 0.25), 0.1), rng.uniform(0.15, 0.3, 3), rng.uniform(2, 4)) for _ in range(3)]
    return [_lumpy(part, 0.022, 2, rng) for part in parts]


def rocky_ground(rng: np.random.Generator) -> list[Array]:
    places = np.column_stack([rng.uniform(0.15, 0.85, (9, 2)), np.zeros(9)])
    stones = [solid(place, rng.uniform(0.4, 1, 3) * rng.uniform(0.06, 0.22), 2.5) for place in places]
    return [_lumpy(_ground(), 0.006, 3, rng), *(_lumpy(stone, 0.012, 4, rng) for stone in stones)]


def ruin(rng: np.random.Generator) -> list[Array]:
    turn, parts = rng.uniform(0, np.pi), [_ground()]
    for number in range(7):
        height = rng.uniform(0.08, 0.4)
        radii = (rng.uniform(0.1, 0.22), 0.03, height) if number < 3 else (0.04, 0.04, height)
        parts.append(solid((*rng.uniform(0.23, 0.77, 2), 0), radii, 12, turn + number * np.pi / 2))
    return [*parts, solid((0.5, 0.5, 0.26), (0.22, 0.06, 0.025), 12, turn)]


def figure(rng: np.random.Generator) -> list[Array]:
    limbs: list[tuple[Vector, Vector, float]] = [
        ((0, 0, 0.02), (0.17, 0.17, 0.08), 10),
        ((0, 0, 0.55), (0.11, 0.075, 0.16), 2.6),
    ]
    limbs += [((0, 0, 0.76), (0.06, 0.065, 0.075), 2), ((0, 0, 0.81), (0.1, 0.1, 0.018), 2)]
    for side in (-1, 1):
        limbs.append(((side * 0.055, rng.normal(0, 0.015), 0.27), (0.048, 0.055, 0.22), 2.6))
        limbs.append(((side * 0.12, 0.07, 0.62), (0.035, 0.14, 0.035), 2.4) if rng.random() < 0.5 else
                     ((side * 0.13, 0, 0.52), (0.035, 0.04, 0.17), 2.4))  # fmt: skip
    return [
        _lumpy(solid(np.add(centre, (0.5, 0.5, 0)), radii, squareness), 0.005, 5, rng)
        for centre, radii, squareness in limbs
    ]


SHAPES: dict[str, Callable[[np.random.Generator], list[Array]]] = {
    shape.__name__: shape for shape in (rock, rocky_ground, ruin, figure)
}
