"""Families of parallel lines in a picture, and their vanishing points.

Places are measured from the picture's middle, in half diagonals. A vanishing point is a unit vector (x, y, w).
"""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..imaging import filters
from ..imaging.colour import Planes
from .perspective import Points

Vector: TypeAlias = NDArray[np.float64]

BLOCK = 4  # pixels that are pooled into one edgelet
MOST_EDGELETS = 3000
TOLERANCE = np.radians(3)  # of an edgelet's direction
STEP_SLOPE = 0.15  # in log light per block
PROPOSALS = 400

STRIP, STRIP_SAMPLES, WINDOW = 44, 15, 40  # a probe is two strips this long, end to end, and this wide
MOST_SHIFT = 4  # of a line from one strip to the next
LEAST_MATCH = 0.6  # the correlation between the two
PROBES = 130
CHANCE = 0.35  # probes that fit by accident, for each that matches and does not fit
LANE = 0.04  # probes this near each other's line are on the same one


@dataclass(frozen=True)
class Edgelets:
    """Short pieces of line."""

    places: Points
    directions: Points
    weights: Vector
    is_step: NDArray[np.bool_]
    """It parts light from dark, as a shadow's edge does and a joint does not."""

    def __getitem__(self, chosen: NDArray[np.generic]) -> "Edgelets":
        return Edgelets(self.places[chosen], self.directions[chosen], self.weights[chosen], self.is_step[chosen])

    @property
    def lines(self) -> Vector:
        (x, y), (across, down) = self.places.T, self.directions.T
        return np.column_stack([-down, across, x * down - y * across])

    def misses(self, points: Vector) -> NDArray[np.float32]:
        """For any shape × 3 vanishing points: the sine of the angle by which each edgelet misses each."""
        along = np.column_stack([self.directions, -(self.directions * self.places).sum(1)])
        off, on = (points.astype(np.float32) @ lines.T.astype(np.float32) for lines in (self.lines, along))
        return off * np.sign(on) / np.sqrt(off * off + on * on + 1e-12)

    def votes(self, points: Vector) -> NDArray[np.float32]:
        return _biweight(self.misses(points), 2 * TOLERANCE) @ self.weights.astype(np.float32)

    def peak(self, point: Vector) -> float:
        """How many agree with the vanishing point, for each that misses it narrowly. Chance gives 1."""
        misses = np.abs(self.misses(point)) / TOLERANCE
        return float(self.weights[misses < 1].sum() / (self.weights[(misses > 2) & (misses < 6)].sum() / 4 + 1))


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


def edgelets_of(grey: Planes, hue: Planes) -> Edgelets:
    """From the structure tensor. An edge counts by how straight it is and not by its contrast, or shadows would win.

    `hue` has half the size. It shows mortar that is as bright as its bricks.
    """
    shape = grey.shape[0] // BLOCK, grey.shape[1] // BLOCK
    tensor = _structure_tensor(grey, BLOCK, shape)
    coloured = _structure_tensor(hue, BLOCK // 2, shape)
    cosine, sine, energy = tensor + coloured * (0.5 * tensor[2].mean() / (coloured[2].mean() + 1e-3))
    coarse = filters.blur(_pooled(grey, BLOCK, shape) / BLOCK**2, 1)
    is_step = np.hypot(*np.gradient(coarse)).ravel() > STEP_SLOPE
    weights = (np.hypot(cosine, sine) / (energy + 0.3 * np.median(energy) + 1e-4)).ravel() ** 2 * (1 - 0.7 * is_step)
    # A chequerboard of the blocks is enough, since neighbours overlap.
    y, x = np.divmod(np.arange(weights.size), shape[1])
    chosen = np.argsort(-weights * ((x + y) % 2), kind="stable")[: min(MOST_EDGELETS, weights.size // 2)]
    angles = np.arctan2(sine.ravel()[chosen], cosine.ravel()[chosen]).astype(np.float64) / 2
    places = _centred((np.column_stack([x, y])[chosen] + 0.5) * BLOCK, grey.shape)
    return Edgelets(places, np.column_stack([-np.sin(angles), np.cos(angles)]), weights[chosen], is_step[chosen])


def _structure_tensor(plane: Planes, block: int, shape: tuple[int, int]) -> Planes:
    """The cosine and the sine of twice the gradient's angle, times its energy, and the energy."""
    down, across = np.gradient(filters.blur(plane, 0.9))
    return filters.blur(_pooled(np.stack([across**2 - down**2, 2 * across * down, across**2 + down**2]), block, shape), 0.8)


def _pooled(planes: Planes, block: int, shape: tuple[int, int]) -> Planes:
    rows = reduce(np.add, (planes[..., at : shape[0] * block : block, :] for at in range(block)))
    return reduce(np.add, (rows[..., at : shape[1] * block : block] for at in range(block)))


def strongest_point(edgelets: Edgelets) -> Vector:
    """By RANSAC, with a fixed seed."""
    chances = edgelets.weights + 1e-9
    pairs = np.random.default_rng(0).choice(len(chances), (2, PROPOSALS), p=chances / chances.sum())
    points = unit(np.cross(*edgelets.lines[pairs]))
    # Lines that meet in the middle of the picture are a star, or a plane too flat on to be of use.
    votes = edgelets[np.arange(0, len(chances), 2)].votes(points) * (np.hypot(*points.T[:2]) > 0.4 * abs(points[:, 2]))
    return fitted(edgelets, points[votes.argmax()], 2 * TOLERANCE).point


def fitted(edgelets: Edgelets, point: Vector, tolerance: float) -> Family:
    """The vanishing point near this one that fits best, by iteratively reweighted least squares."""
    lines = edgelets.lines
    for _ in range(8):
        weights = edgelets.weights * _biweight(edgelets.misses(point), tolerance)
        distances = np.square(towards(point, edgelets.places)).sum(1) + 0.05
        scatter = (lines.T * (weights / distances)) @ lines
        values, vectors = np.linalg.eigh(scatter)
        point = vectors[:, 0]
    # Neighbours overlap, so only about a quarter of them are independent.
    variance = 4 * (values[0] / (weights.sum() + 1e-9) + np.radians(0.05) ** 2)
    return Family(point, (scatter - values[0] * np.eye(3)) / variance, edgelets[weights > 0.3 * edgelets.weights])


def traced(grey: Planes, point: Vector) -> Family | None:
    """The long straight lines that run to about this point. They fix it far better than edgelets do."""
    for tolerance in np.radians([3, 1.2]):
        if len((probes := _probe(grey, point)).weights) < 8:
            return None
        family = fitted(probes, fitted(probes, point, 2 * tolerance).point, tolerance)
        point = family.point
    members = len(family.members.weights)
    return replace(family, purity=max(0, 1 - CHANCE * (len(probes.weights) - members) / max(members, 1)))


def probe_places(shape: tuple[int, ...]) -> Points:
    spacing = np.sqrt(shape[0] * shape[1] / PROBES)
    y, x = (np.linspace(0.6 * WINDOW, side - 0.6 * WINDOW, max(2, round(side / spacing))) for side in shape)
    return _centred(np.stack(np.meshgrid(x, y), -1).reshape(-1, 2), shape)


def _probe(grey: Planes, point: Vector) -> Edgelets:
    """All over the picture, average two strips along the supposed lines, and see at what shift they match."""
    radius, centres = np.hypot(*grey.shape) / 2, probe_places(grey.shape)
    normals = unit(towards(point, centres)) @ [[0, 1], [-1, 0]]
    offsets = np.arange(WINDOW + 2 * MOST_SHIFT + 2) - (WINDOW + 1) / 2 - MOST_SHIFT
    starts = centres[:, None] + normals[:, None] * offsets[:, None] / radius  # probe, offset, xy
    steps = ((np.arange(2 * STRIP_SAMPLES) + 0.5) / STRIP_SAMPLES - 1).astype(np.float32) * STRIP
    headings = unit(towards(point, starts)).astype(np.float32)
    pixels = (starts * radius + np.array(grey.shape[::-1]) / 2 - 0.5).astype(np.float32)
    x, y = (pixels[..., axis, None] + headings[..., axis, None] * steps for axis in (0, 1))
    values = filters.sample(grey, x, y)
    is_inside = (x >= 0) & (x <= grey.shape[1] - 1) & (y >= 0) & (y <= grey.shape[0] - 1)
    slopes = (values[:, 2:] - values[:, :-2]) * (is_inside[:, 2:] & is_inside[:, :-2])
    profile = slopes.mean(2)
    levels = (profile.cumsum(1) / 2).reshape(len(profile), -1, 8).mean(2)
    is_step = (np.abs(profile.sum(1)) > 0.55 * np.abs(profile).sum(1)) | (np.ptp(levels, axis=1) > 0.7)
    limit = 2 * np.sqrt(np.square(slopes).mean((1, 2), keepdims=True))  # so that one shadow's edge does not rule
    behind, ahead = np.moveaxis(slopes.clip(-limit, limit).reshape(*slopes.shape[:2], 2, -1).mean(3), 2, 0)

    taper = np.hanning(WINDOW + 2)[1:-1] ** 0.5
    behind, ahead = behind[:, MOST_SHIFT:-MOST_SHIFT], np.lib.stride_tricks.sliding_window_view(ahead, WINDOW, 1)
    energy = behind**2 * taper
    matches = (ahead @ (behind * taper)[..., None])[..., 0]
    matches /= np.sqrt(energy.sum(1, keepdims=True) * (ahead**2 @ taper)) + WINDOW * 2e-5
    best = matches[:, 1:-1].argmax(1) + 1
    before, match, after = (matches[np.arange(len(best)), best + side] for side in (-1, 0, 1))
    shift = best - MOST_SHIFT + ((after - before) / (2 * (2 * match - before - after) + 1e-9)).clip(-1, 1)

    # A strip that the frame cuts short has its middle nearer.
    counts = is_inside.mean(1).reshape(-1, 2, STRIP_SAMPLES)
    middles = (counts * steps.reshape(2, -1)).sum(2) / (counts.sum(2) + 1e-9)
    places = (
        centres
        + normals * (energy @ offsets[MOST_SHIFT + 1 : -MOST_SHIFT - 1] / (energy.sum(1) + 1e-12))[:, None] / radius
    )
    directions = unit(unit(towards(point, places)) + normals * (shift / (np.diff(middles)[:, 0] + 1e-9))[:, None])
    return Edgelets(places, directions, match**2, is_step)[(match > LEAST_MATCH) & (counts.mean(2).min(1) > 0.3)]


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


def _centred(pixels: Points, shape: tuple[int, ...]) -> Points:
    return (pixels - np.array(shape[::-1]) / 2) / (np.hypot(*shape) / 2)


def _biweight(errors: NDArray[np.float32], tolerance: float) -> NDArray[np.float32]:
    """Tukey's weights."""
    return np.square(np.maximum(1 - np.square(errors * np.float32(1 / tolerance)), 0))
