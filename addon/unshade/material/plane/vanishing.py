"""Families of parallel lines, and the vanishing points that they run to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..perspective import Points
from .edgelets import TOLERANCE, Edgelets, Vector, biweight

PROPOSALS = 400
NEAREST = 0.4  # a vanishing point's distance from the middle
SHADOW_SHARE = 0.2  # of a family's edgelets, on one line
LANE = 0.04  # pieces this near each other's line are on the same one


@dataclass(frozen=True)
class Family:
    point: Vector
    information: Vector
    """3 × 3: for another vanishing point p, p · information · p is the χ² against it."""
    members: Edgelets
    purity: float = 1
    """The share of the members that chance does not explain."""

    @cached_property
    def support(self) -> float:
        """In how many separate places its lines were seen. A shadow's two edges do not count, nor does a lone line."""
        across, along = pencil_coordinate(self.point, self.members.places), self.members.places @ unit(self.point[:2])
        is_together, counts = np.abs(across[:, None] - across) < LANE, np.ones(len(across), bool)
        for _ in range(2):
            if (steps := is_together & self.members.is_step & counts).any():
                counts &= ~is_together[steps.sum(1).argmax()]
        cells = np.rint(across / (2 * LANE)) + 1j * np.rint(along / (3 * LANE))
        if not counts.any():
            return 0
        is_best = is_together[(is_together & counts).sum(1).argmax()]
        best, rest = (len(np.unique(cells[counts & part])) for part in (is_best, ~is_best))
        return self.purity * (rest + min(best, rest))


def strongest_point(edgelets: Edgelets) -> Vector:
    """By RANSAC, with a fixed seed."""
    chances = edgelets.weights + 1e-9
    pairs = np.random.default_rng(0).choice(len(chances), (2, PROPOSALS), p=chances / chances.sum())
    points = unit(np.cross(*edgelets.lines[pairs]))
    votes = edgelets[::2].votes(points) * is_far(points)
    return fitted(edgelets, points[votes.argmax()], 2 * TOLERANCE).point


def fitted(edgelets: Edgelets, point: Vector, tolerance: float) -> Family:
    """The vanishing point near this one that fits best, by iteratively reweighted least squares."""
    lines = edgelets.lines
    for _ in range(8):
        weights = edgelets.weights * biweight(edgelets.misses(point), tolerance)
        distances = np.square(towards(point, edgelets.places)).sum(1) + 0.05
        scatter = (lines.T * (weights / distances)) @ lines
        values, vectors = np.linalg.eigh(scatter)
        point = vectors[:, 0]
    # Neighbours overlap, so only about a quarter of them are independent.
    variance = 4 * (values[0] / (weights.sum() + 1e-9) + np.radians(0.05) ** 2)
    return Family(point, (scatter - values[0] * np.eye(3)) / variance, edgelets[weights > 0.3 * edgelets.weights])


def without_shadows(edgelets: Edgelets, point: Vector) -> Edgelets:
    """Less the one or two long steps that run to this point. Among short joints, a shadow's edge outvotes them all."""
    across = pencil_coordinate(point, edgelets.places)
    is_aligned, is_kept = np.abs(edgelets.misses(point)) < 2 * TOLERANCE, np.ones(len(across), bool)
    for _ in range(2):
        steps = across[is_aligned & is_kept & edgelets.is_step]
        counts = (np.abs(steps[:, None] - steps) < LANE).sum(1)
        if counts.max(initial=0) > SHADOW_SHARE * is_aligned.sum():
            is_kept &= np.abs(across - steps[counts.argmax()]) > 1.5 * LANE
    return edgelets[is_kept]


def is_far(points: Vector) -> NDArray[np.bool_]:
    """Lines that meet in the middle of the picture are a star, or a plane that is seen too flat on to be of use."""
    return np.hypot(points[..., 0], points[..., 1]) > NEAREST * np.abs(points[..., 2])


def pencil(point: Vector) -> tuple[Vector, Vector]:
    """Two lines through a vanishing point: the one through the picture's middle, and the one square to that."""
    (x, y), distance = unit(point[:2]), np.hypot(*point[:2])
    return np.array([-y, x, 0]), np.array([-x * point[2], -y * point[2], distance]) / (distance + 1e-12)


def pencil_coordinate(point: Vector, places: Points) -> Vector:
    """Which of the lines to the vanishing point each place is on, by how far from the picture's middle it passes."""
    middle, square = pencil(point)
    return places @ middle[:2] / np.maximum(places @ square[:2] + square[2], 0.05)


def towards(point: Vector, places: Points) -> Points:
    return point[:2] - places * point[2]


def unit(vectors: Vector) -> Vector:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
