"""Coloured geometry as plain arrays."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


@dataclass
class Mesh:
    """Base colour and roughness are `tint` × `texture`; both hold linear RGB, then roughness."""

    points: Array  # N × 3
    quads: Array  # F × 4 indices into `points`
    tint: Array  # N × 4
    uv: Array  # N × 2
    texture: Array  # H × W × 4, bottom row first, repeating
    smooth: bool = True


def sheets(points: Array, tint: Array, uv: Array, texture: Array, smooth: bool = True) -> Mesh:
    """Join `count × rows × columns × 3` points into one mesh of `count` grids. `tint` and `uv` broadcast."""
    shape = points.shape[:3]
    index = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    quads = np.stack([index[:, :-1, :-1], index[:, :-1, 1:], index[:, 1:, 1:], index[:, 1:, :-1]], -1)
    tint, uv = np.broadcast_to(tint, (*shape, 4)), np.broadcast_to(uv, (*shape, 2))
    return Mesh(points.reshape(-1, 3), quads.reshape(-1, 4), tint.reshape(-1, 4), uv.reshape(-1, 2), texture, smooth)


def joined(meshes: list[Mesh], texture: Array) -> Mesh:
    """Several smooth meshes as one, with one texture."""
    starts = np.cumsum([0, *(len(mesh.points) for mesh in meshes[:-1])])
    quads = np.concatenate([mesh.quads + start for mesh, start in zip(meshes, starts, strict=True)])
    points, tint, uv = (np.concatenate([getattr(mesh, name) for mesh in meshes]) for name in ("points", "tint", "uv"))
    return Mesh(points, quads, tint, uv, texture)
