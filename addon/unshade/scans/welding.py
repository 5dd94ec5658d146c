"""From a scan's triangles to one connected skin, whatever its importer has split."""

import numpy as np

from .scan import Floats, Indices, Scan, cell_keys, dot, sums, unit
from .winding import is_flipped

GRID = 1 << 18  # vertices closer than the scan's size ÷ this are one
CREASE = np.cos(np.radians(42))  # a box's faces lie 45° or more from its rounded normals


def weld(scan: Scan) -> tuple[Floats, Floats, Indices]:
    """Points within ±0.5, their normals, and the triangles. Only sharp edges stay split, as light breaks there."""
    is_used = np.bincount(scan.triangles.ravel(), minlength=len(scan.points)) > 0
    points = np.where(is_used[:, None], scan.points, scan.points[is_used.argmax()])  # a loose one may lie anywhere
    low, high = points.min(0), points.max(0)
    points = (points - (low + high) / 2) / max((high - low).max(), 1e-30)
    cells = np.rint((points + 0.5) * GRID + 0.123)  # round numbers stay clear of the cells' edges
    _, first, place = np.unique(cell_keys(cells), return_index=True, return_inverse=True)
    points, triangles = points[first].astype(np.float32), place.astype(np.int32)[scan.triangles]
    signs = np.where(is_flipped(triangles), np.float32(-1), np.float32(1))[:, None]
    normals = _vertex_normals(points, triangles, signs)
    if scan.normals is None:
        return points, normals, triangles

    given = scan.normals * signs[:, None]
    is_sharp = dot(given, normals[triangles]) < CREASE
    sharp = unit(given[is_sharp])
    keys = triangles[is_sharp].astype(np.int64) * 1000 + np.rint(sharp * 2 + 2).astype(np.int64) @ (1, 5, 25)
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    copies = points[triangles[is_sharp][first]]
    triangles[is_sharp] = len(points) + place
    return np.concatenate([points, copies]), np.concatenate([normals, sharp[first]], dtype=np.float32), triangles


def _vertex_normals(points: Floats, triangles: Indices, signs: Floats) -> Floats:
    """Each face counts by its angle at the vertex, as in Blender."""
    corners = points[triangles]
    edges = unit(np.roll(corners, -1, 1) - corners)
    angles = np.arccos(np.clip(-dot(edges, np.roll(edges, 1, 1)), -1, 1))
    faces = unit(np.cross(edges[:, 0], edges[:, 1])) * signs
    return unit(sums(triangles.ravel(), (angles[..., None] * faces[:, None]).reshape(-1, 3), len(points)))
