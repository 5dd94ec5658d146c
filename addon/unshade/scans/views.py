"""The light that the network sees in pictures of the scan, brought back to its surface."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np

from .scan import Flags, Floats, Indices, dot, perpendiculars, unit
from .surface import Surface

Delighter: TypeAlias = Callable[[Floats], Floats]
"""From a picture in linear RGBA to its albedo."""

SIDES = (112, 384)  # pixels, of a view of average proportions
PIXELS_PER_NODE = 0.35
DIRECTIONS = unit(np.array([d for d in product((1, 0, -1), repeat=3) if np.abs(d).sum() in (1, 3)], np.float32))
"""Towards a cube's faces and corners."""
LEAST_FACING = 0.25
LEAST_SEEN = 0.02  # a view of a smaller share of the nodes is left out
BRIGHTNESS = 0.12  # that a view is exposed to, which leaves the network room to brighten it
FLOOR = 0.004


@dataclass(frozen=True)
class _Sighting:
    nodes: Indices
    weights: Floats
    log_gain: Floats


def network_log_gain(
    surface: Surface, colours: Floats, is_known: Flags, delight: Delighter, progress: Callable[[float], None]
) -> Floats:
    """Nodes × 3, up to a constant. What no view sees takes its gain from its neighbours."""
    sightings = []
    for number, direction in enumerate(DIRECTIONS, 1):
        if sighting := _look(surface, colours, is_known, direction, delight):
            sightings.append(sighting)
        progress(number / len(DIRECTIONS))
    if not sightings:
        return np.zeros_like(colours)
    return _levelled(surface, sightings)


def _look(
    surface: Surface, colours: Floats, is_known: Flags, direction: Floats, delight: Delighter
) -> _Sighting | None:
    facing = surface.exposed(slice(None), direction) * is_known
    nodes = np.flatnonzero(facing > LEAST_FACING)
    if len(nodes) < max(LEAST_SEEN * is_known.sum(), 16):
        return None
    axes = perpendiculars(direction) * np.array([[1], [-1]], np.float32)
    places = surface.points[nodes] @ axes.T
    low, high = np.quantile(places[:: len(places) // 5000 + 1], (0.001, 0.999), 0)  # stray bits do not widen it
    side = np.clip(np.sqrt(PIXELS_PER_NODE * surface.count), *SIDES)
    pixel = max(np.sqrt((high - low).prod()), (high - low).max() / 3, 1e-6) / side
    width, height = ((high - low) / pixel).astype(int) + 16
    low -= 8 * pixel

    grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).reshape(-1, 2) * pixel + low
    hits = surface.rays.cast(grid @ axes + direction, -direction)
    seen = surface.at(np.column_stack([colours, is_known, facing]), hits.triangle, hits.weights)
    is_shown = (seen[:, 3] > 0.5) & (seen[:, 4] > 0)  # not the back of a face
    if not seen[is_shown, :3].any():
        return None
    picture, shown = np.zeros((height * width, 4), np.float32), np.flatnonzero(hits.is_hit)[is_shown]
    picture[shown, :3], picture[shown, 3] = seen[is_shown, :3] * (BRIGHTNESS / seen[is_shown, :3].mean()), 1
    picture = np.minimum(picture, 1)
    albedo = delight(picture.reshape(height, width, 4)).reshape(-1, 4)
    log_gain = np.log((albedo[:, :3] + FLOOR) / (picture[:, :3] + FLOOR))

    # Bilinear, among the pixels that show this very surface and not one before or behind it.
    depth = np.full(height * width, np.inf, np.float32)
    depth[shown] = 1 - hits.distance[is_shown]
    spot = np.clip((places - low) / pixel, 0, (width - 1.001, height - 1.001)).astype(np.float32)
    corner, own_depth = spot.astype(np.int32), dot(surface.points[nodes], direction)
    total, weights = np.zeros((len(nodes), 3), np.float32), np.zeros(len(nodes), np.float32)
    for x, y in product((0, 1), repeat=2):
        at, near = (
            (corner[:, 1] + y) * width + corner[:, 0] + x,
            1 - np.abs(spot - corner - np.array([x, y], np.float32)),
        )
        weight = near[:, 0] * near[:, 1] * (np.abs(depth.take(at) - own_depth) < 6 * pixel)
        total += log_gain.take(at, 0) * weight[:, None]
        weights += weight
    log_gain = total / np.maximum(weights, 1e-6)[:, None]
    return _Sighting(nodes, weights * (facing[nodes] - LEAST_FACING) ** 2, log_gain)


def _levelled(surface: Surface, sightings: list[_Sighting]) -> Floats:
    """Each view's gain has a constant of its own. These are found together, by least squares on a sample of nodes."""
    step = surface.count // 30_000 + 1
    weights = np.zeros((len(sightings), surface.count // step + 1))
    gains = np.zeros((*weights.shape, 3))
    for view, sighting in enumerate(sightings):
        is_used = sighting.nodes % step == 0
        at = view, sighting.nodes[is_used] // step
        weights[at], gains[at] = sighting.weights[is_used], sighting.log_gain[is_used]
    shares = weights / (weights.sum(0) + 1e-12)
    misfit = np.einsum("vn,vnc->vc", weights, gains - np.einsum("vn,vnc->nc", shares, gains))
    levels = np.linalg.solve(np.diag(weights.sum(1) * 1.001 + 1e-9) - weights @ shares.T, misfit)

    total = np.zeros((surface.count, 4), np.float32)
    for sighting, level in zip(sightings, levels.astype(np.float32), strict=True):
        total[sighting.nodes] += (
            np.column_stack([sighting.log_gain - level, np.ones_like(sighting.weights)]) * sighting.weights[:, None]
        )
    total = surface.graph.smoothed(total)
    return surface.graph.filled(total[:, :3] / np.maximum(total[:, 3:], 1e-9), total[:, 3] > 1e-3)
