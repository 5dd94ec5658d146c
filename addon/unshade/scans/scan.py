"""A scan as plain arrays, and the limits on its size."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]

VERTEX_COLOURS, NO_COLOUR = -1, -2
"""In place of a texture's number. A triangle with no colour still throws shadows."""

MAX_TRIANGLES = 5_000_000
MAX_TEXELS = 16 * 8192**2


@dataclass(frozen=True)
class Scan:
    """All the meshes that were scanned under one light. Vertices may be split or shared in any way."""

    points: Floats
    """Vertices × 3, in any unit."""
    triangles: Indices
    """Triangles × 3, anticlockwise from outside."""
    textures: Indices
    """For each triangle, the number of its texture, or VERTEX_COLOURS or NO_COLOUR."""
    uv: Floats
    """Triangles × 3 × 2, from 0 to 1 across the texture, with v upwards. The texture repeats beyond."""
    normals: Floats | None = None
    """Triangles × 3 × 3. They only tell which edges are sharp."""
    colours: Floats | None = None
    """Triangles × 3 × 3, in linear RGB."""


def cross_2d(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def uv_areas(uv: Floats) -> Floats:
    """Negative where a triangle is mirrored."""
    return cross_2d(uv[:, 1] - uv[:, 0], uv[:, 2] - uv[:, 0]) / 2


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)  # type: ignore[no-any-return]


def unit(vectors: Floats) -> Floats:
    return vectors / (np.sqrt(dot(vectors, vectors))[..., None] + np.float32(1e-30))


def grey(colours: Floats) -> Floats:
    return colours @ np.full(3, 1 / 3, np.float32)


def sums(index: Indices, values: Floats, count: int) -> Floats:
    """Row i is the sum of the rows of `values` whose index is i."""
    return np.stack([np.bincount(index, column, count).astype(np.float32) for column in values.T], 1)


def cell_keys(cells: NDArray[Any]) -> Indices:
    """One number for each cell of a grid, from its three whole coordinates, each from 0 to a million."""
    return cells.astype(np.int64) @ np.array([1, 1 << 20, 1 << 40], np.int64)


def edge_keys(start: Indices, end: Indices) -> Indices:
    """One number for each edge, whichever way it runs. numpy 1 on Windows would keep to 32 bits."""
    return np.minimum(start, end).astype(np.int64) << 32 | np.maximum(start, end)


def edge_ends(keys: Indices) -> Indices:
    return np.stack([keys >> 32, keys & np.int64(0xFFFFFFFF)], 1).astype(np.int32)


def perpendiculars(direction: Floats) -> Floats:
    """Two unit vectors across a direction: right and up, for one who looks back along it."""
    right = unit(np.cross((0, 1, 0) if abs(direction[2]) > 0.9 else (0, 0, 1), direction))
    return np.stack([right, np.cross(direction, right)]).astype(np.float32)


def directions(count: int) -> Floats:
    """Spread evenly over the sphere, along a Fibonacci spiral."""
    z, angle = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * np.pi * (3 - 5**0.5)
    return np.stack([np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle), z], 1).astype(np.float32)
