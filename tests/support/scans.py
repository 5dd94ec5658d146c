"""A small scan whose light is known exactly: a ball of six UV islands, under a sun and a sky."""

from dataclasses import dataclass

import numpy as np
from unshade.imaging.encoding import Encoding
from unshade.scans.atlas import Texture
from unshade.scans.scan import Scan, unit

SRGB = Encoding(np.dtype(np.uint8), linear=False)
SUN = unit(np.float32([0.6, -0.4, 0.7]))
CELL, GUTTER = 40, 4  # texels


def stone(points):
    """Mottled, with no pattern that follows the shape."""
    waves = np.random.default_rng(1).normal(0, 14, (3, 24))
    return np.float32([0.36, 0.3, 0.24]) * np.exp(0.05 * np.sin(points @ waves + np.arange(24)).sum(-1))[..., None]


def daylight(normals):
    sun = np.maximum(normals @ SUN, 0)[..., None] * [0.95, 0.85, 0.7]
    return sun + (0.65 + 0.35 * normals[..., 2:]) * [0.26, 0.3, 0.38]


def _on_ball(side, a, b):
    """The six sides of a cube, blown up. `a` and `b` run from -1 to 1."""
    sign = 1 - 2 * (side % 2)
    return unit(np.roll(np.stack([np.full_like(a, sign), a * sign, b], -1), side // 2, -1))


@dataclass
class Ball:
    """Its vertices are split along the seams, as an importer leaves them."""

    albedo: object = stone
    light: object = daylight
    steps: int = 8
    cell: int = CELL

    def __post_init__(self):
        a, b = np.meshgrid(*[np.linspace(-1, 1, self.steps + 1)] * 2)
        grid = np.arange(6 * a.size).reshape(6, *a.shape)
        quads = np.stack([grid[:, :-1, :-1], grid[:, :-1, 1:], grid[:, 1:, 1:], grid[:, 1:, :-1]], -1)
        self.triangles = quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        self.points = np.concatenate([_on_ball(side, a, b).reshape(-1, 3) for side in range(6)])
        inside = np.stack([a, b], -1).reshape(-1, 2) * (0.5 - GUTTER / self.cell) + 0.5
        self.uv = np.concatenate([(inside + divmod(side, 3)[::-1]) / (3, 2) for side in range(6)]).astype(np.float32)
        self.sides = np.repeat(np.arange(6), len(self.triangles) // 6)

        a, b = np.meshgrid(*[(np.arange(self.cell) + 0.5 - self.cell / 2) / (self.cell / 2 - GUTTER)] * 2)
        self.places = np.vstack([np.hstack([_on_ball(3 * row + n, a, b) for n in range(3)]) for row in range(2)])[::-1]
        self.is_island = np.tile(np.maximum(np.abs(a), np.abs(b)) < 1, (2, 3))
        self.truth, self.pixels = (SRGB.encode(np.float32(c(self.places))) for c in (self.albedo, self.colours))

    def colours(self, points):
        return self.albedo(points) * self.light(points)

    @property
    def scan(self):
        return Scan(self.points, self.triangles, np.zeros(len(self.triangles), int), self.uv[self.triangles])

    @property
    def texture(self):
        return Texture(self.pixels, SRGB)

    def error(self, result):
        """What is left of the light, from 0 to 1."""
        return error_left(*(each[self.is_island][:, :3] for each in (result, self.pixels, self.truth)))


def error_left(after, before, truth):
    """The mean error after ÷ before, each with a fitted scale."""
    after, before = (np.abs(each * (truth.mean() / each.mean()) - truth).mean() for each in (after, before))
    return after / before
