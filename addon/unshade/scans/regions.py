"""Neighbourhoods in space, which reach across sharp edges and between separate meshes."""

from collections.abc import Iterator

import numpy as np

from .graph import components
from .scan import Flags, Floats, Indices, cell_keys, sums
from .surface import Surface

SHIFTS = np.array([[0, 0, 0], [0.25, 0.5, 0.75], [0.5, 0.75, 0.25], [0.75, 0.25, 0.5]], np.float32)
TOUCHING = 0.008  # of the scan's size


def local_mean(surface: Surface, values: Floats, weights: Floats, reach: float) -> Floats:
    """Of nodes × channels, over the cells of several shifted grids. It costs the same for any reach."""
    weighted = np.column_stack([values * weights[:, None], weights]).astype(np.float32)
    total = np.tile(1e-3 * weighted.mean(0), (len(weighted), 1))
    for _, cell in _grids(surface.points, reach * surface.size):
        total += sums(cell, weighted, 0).take(cell, 0)
    return total[:, :-1] / (total[:, -1:] + 1e-20)


def connected(surface: Surface, is_in: Flags) -> Indices:
    """For each node that is in, the number of its connected region."""
    nodes, place = np.flatnonzero(is_in), np.cumsum(is_in) - 1
    owner, neighbour = surface.graph.around(nodes)
    links = [np.stack([owner, place[neighbour]])[:, is_in[neighbour]]]
    for first, cell in _grids(surface.points[nodes], TOUCHING * surface.size):
        links.append(np.stack([np.arange(len(nodes)), first[cell]]))
    return components(np.concatenate(links, 1), len(nodes))


def _grids(points: Floats, side: float) -> Iterator[tuple[Indices, Indices]]:
    """For each grid: one point in each of its cells, and each point's cell."""
    for shift in SHIFTS:
        yield np.unique(cell_keys((points + 0.5) / np.float32(side) + shift), return_index=True, return_inverse=True)[
            1:
        ]
