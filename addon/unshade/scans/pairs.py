"""Pairs of nearby nodes, which are the evidence for the light.

Most pairs have much the same albedo, so their ratio is the light's. Those across an edge of paint are outliers, which
a robust loss ignores. A fit to the colours themselves would take a dark base under a pale top for shade.
"""

from dataclasses import dataclass, replace

import numpy as np

from .scan import Flags, Floats, Indices, cell_keys, dot, grey
from .surface import Surface

NODES = 16_000
REACHES = (1 / 50, 1 / 20, 1 / 8)  # of the scan's size
FLOOR = 0.01  # of the mean colour: below this is noise
NOISE = 0.03**2 + 0.012**2 * np.eye(3)  # the least covariance of a residual
OUTLIER = 2.0  # the squared Mahalanobis distance at which a pair is half an outlier


@dataclass(frozen=True)
class Pairs:
    nodes: Indices
    first: Indices
    second: Indices
    """Places in `nodes`."""
    ratios: Floats
    """Pairs × 3: the logarithm of the first colour ÷ the second."""

    @classmethod
    def draw(cls, surface: Surface, colours: Floats, is_known: Flags, count: int = NODES) -> "Pairs":
        rng = np.random.default_rng(0)
        nodes = rng.permutation(np.flatnonzero(is_known))[:count]
        points = surface.points[nodes]
        ends = []
        for reach in REACHES:  # neighbours in a sorted list share a cell of a grid
            cells = np.floor((points - points.min(0)) / (surface.size * reach) + rng.random(3))
            keys = cell_keys(cells)
            order = np.argsort(keys, kind="stable")
            both = np.stack([order[:-1:2], order[1::2]])
            ends.append(both[:, keys[both[0]] == keys[both[1]]])
        first, second = np.concatenate(ends, 1)
        logarithm = np.log(colours[nodes] + FLOOR * colours[nodes].mean() + 1e-12)
        return cls(nodes, first, second, logarithm[first] - logarithm[second])

    def among(self, is_in: Flags) -> "Pairs":
        """Those with both ends on such nodes."""
        kept = is_in[self.nodes[self.first]] & is_in[self.nodes[self.second]]
        return replace(self, first=self.first[kept], second=self.second[kept], ratios=self.ratios[kept])

    def across(self, values: Floats) -> Floats:
        return values.take(self.first, 0) - values.take(self.second, 0)

    def residuals(self, light: Floats) -> Floats:
        return self.ratios - self.across(np.log(light))

    def benefit(self, light: Floats) -> float:
        """How much more alike the pairs' brightness is without this light, as a fall in a robust loss."""
        before, after = grey(self.ratios), grey(self.residuals(light[self.nodes]))
        usual = 2 * max(float(np.median(np.abs(after))), 0.05)
        return float(np.mean(1 / (1 + (after / usual) ** 2) - 1 / (1 + (before / usual) ** 2)))


def metric(residuals: Floats) -> Floats:
    """The inverse of their covariance, fitted as a Student's t.

    Where paint makes a colour darker and greener together, as moss does, a residual of that kind counts for little.
    """
    residuals, weights = residuals[::2], np.ones(len(residuals[::2]), np.float32)
    for _ in range(4):
        matrix = np.linalg.inv((residuals.T * weights) @ residuals / weights.sum() + NOISE).astype(np.float32)
        weights = 1 / (3 + dot(residuals @ matrix, residuals))
    return matrix


def loss(residuals: Floats, matrix: Floats) -> float:
    """Geman and McClure's, from 0 to 1. A far outlier has no pull at all."""
    return 1 - float(inliers(residuals, matrix).mean())


def inliers(residuals: Floats, matrix: Floats) -> Floats:
    """From 1 for a perfect fit to 0. Its square is the pair's weight in a least-squares step."""
    return OUTLIER / (OUTLIER + dot(residuals @ matrix, residuals))
