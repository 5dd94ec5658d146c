"""From a scan's triangles to one connected skin, whatever its importer has split."""

import numpy as np

from .scan import Floats, Indices, Scan, cell_keys, dot, sums, unit

GRID = 1 << 18  # vertices closer than the scan's size ÷ this are one
CREASE = np.cos(np.radians(42))  # a box's faces lie 45° or more from its rounded normals


def weld(scan: Scan) -> tuple[Floats, Floats, Indices]:
    """Points within ±0.5, their normals, and the triangles. Only sharp edges stay split, as light breaks there."""
    low, high = scan.points.min(0), scan.points.max(0)
    points = (scan.points - (low + high) / 2) / max((high - low).max(), 1e-30)
    cells = np.rint((points + 0.5) * GRID + 0.123)  # round numbers stay clear of the cells' edges
    _, first, place = np.unique(cell_keys(cells), return_index=True, return_inverse=True)
    points, triangles = points[first].astype(np.float32), place.astype(np.int32)[scan.triangles]
    normals = _vertex_normals(points, triangles)
    if scan.normals is None:
        return points, normals, triangles

    is_sharp = dot(scan.normals, normals[triangles]) < CREASE
    sharp = unit(scan.normals[is_sharp])
    keys = triangles[is_sharp].astype(np.int64) * 1000 + np.rint(sharp * 2 + 2).astype(np.int64) @ (1, 5, 25)
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    copies = points[triangles[is_sharp][first]]
    triangles[is_sharp] = len(points) + place
    return np.concatenate([points, copies]), np.concatenate([normals, sharp[first]], dtype=np.float32), triangles


def _vertex_normals(points: Floats, triangles: Indices) -> Floats:
    """Each face counts by its angle at the vertex, as in Blender."""
    corners = points[triangles]
    edges = unit(np.roll(corners, -1, 1) - corners)
    angles = np.arccos(np.clip(-dot(edges, np.roll(edges, 1, 1)), -1, 1))
    faces = unit(np.cross(edges[:, 0], edges[:, 1]))
    return unit(sums(triangles.ravel(), (angles[..., None] * faces[:, None]).reshape(-1, 3), len(points)))
