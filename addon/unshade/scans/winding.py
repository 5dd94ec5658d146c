"""Which way a scan's faces point. Mending holes or mirroring a mesh can leave some of them, or all, inside out."""

import numpy as np

from .graph import components
from .scan import Flags, Floats, Indices, dot, edge_keys

INWARDS = 0.5  # how far the faces must point at their centre: a hollow ball has 1, and open ground 0


def is_flipped(triangles: Indices) -> Flags:
    """The faces that are wound against most of the skin that they belong to."""
    count, starts, ends = len(triangles), triangles.ravel(), np.roll(triangles, -1, 1).ravel()
    keys = edge_keys(starts, ends)
    order = np.argsort(keys)
    is_same = np.r_[False, np.diff(keys[order]) == 0, False]
    shared = np.flatnonzero(is_same[1:-1] & ~is_same[:-2] & ~is_same[2:])  # by exactly two faces
    sides = np.stack([order[shared], order[shared + 1]])
    sides = sides[:, (triangles != np.roll(triangles, 1, 1)).all(1)[sides // 3].all(0)]
    disagrees = starts[sides[0]] == starts[sides[1]]
    if not disagrees.any():
        return np.zeros(count, bool)
    # Node n is a face's front and n + count its back, so each skin gives two components: its two sides.
    first, second = sides // 3
    links = np.hstack([[first, second + count * disagrees], [first + count, second + count * ~disagrees]])
    side = components(links, 2 * count)
    fronts = np.bincount(side[:count], minlength=side.max() + 1)
    return fronts[side[:count]] < fronts[side[count:]]


def faces_inwards(points: Floats, normals: Floats) -> bool:
    """As in a room, and in an object that is inside out."""
    outwards = points - points.mean(0)
    return bool(dot(outwards, normals).sum() < -INWARDS * np.linalg.norm(outwards, axis=1).sum())
