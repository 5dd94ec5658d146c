"""Pairs of nearby nodes, which are the evidence for the light.

Most pairs have much the same albedo, so their ratio is the light's. Those across an edge of paint are outliers, which
a robust loss ignores. A fit to the colours themselves would take a dark base under a pale top for shade.
"""

from dataclasses import dataclass

import numpy as np

from .scan import Flags, Floats, Indices, dot, grey
from .surface import Surface

NODES = 24_000
REACHES = (1 / 50, 1 / 20, 1 / 8)  # of the scan's size
FLOOR = 0.01  # of the mean colour: below this is noise
LEAST_DEVIATION = np.float32([0.05, 0.015])  # in log brightness and in log chroma
CHROMA_WEIGHT = 0.5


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
        size = np.linalg.norm(np.ptp(np.quantile(points, (0.02, 0.98), 0), axis=0)) / 1.5 + 1e-9
        ends = []
        for reach in REACHES:  # neighbours in a sorted list share a cell of a grid
            cells = np.floor((points - points.min(0)) / (size * reach) + rng.random(3)).astype(np.int64)
            keys = cells @ (1, 1 << 20, 1 << 40)
            order = np.argsort(keys, kind="stable")
            both = np.stack([order[:-1:2], order[1::2]])
            ends.append(both[:, keys[both[0]] == keys[both[1]]])
        first, second = np.concatenate(ends, 1)
        logarithm = np.log(colours[nodes] + FLOOR * colours[nodes].mean() + 1e-12)
        return cls(nodes, first, second, logarithm[first] - logarithm[second])

    def across(self, values: Floats) -> Floats:
        return values.take(self.first, 0) - values.take(self.second, 0)

    def residuals(self, light: Floats) -> Floats:
        return self.ratios - self.across(np.log(light))


def metric(residuals: Floats) -> Floats:
    """The 3 × 3 matrix that measures a residual's brightness and its chroma, each against what is usual."""
    brightness = grey(residuals)
    chroma = residuals - brightness[:, None]
    usual = np.median(np.abs(brightness)), np.median(np.sqrt(dot(chroma, chroma)))
    deviations = np.maximum(np.float32(usual), LEAST_DEVIATION)
    mean = np.full((3, 3), 1 / 3, np.float32)
    return mean / 3 / deviations[0] ** 2 + CHROMA_WEIGHT * (np.eye(3, dtype=np.float32) - mean) / deviations[1] ** 2  # type: ignore[no-any-return]


def cauchy_loss(residuals: Floats, matrix: Floats) -> float:
    return float(np.log1p(dot(residuals @ matrix, residuals)).mean())
