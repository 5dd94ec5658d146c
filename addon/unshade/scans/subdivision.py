"""Splitting long edges at their midpoints, so that a mesh's vertices can carry a texture's worth of light."""

from dataclasses import dataclass

import numpy as np

from .scan import Floats, Indices, dot, edge_ends, edge_keys


@dataclass(frozen=True)
class Faces:
    nodes: Indices
    """Faces × 3."""
    texels: Floats
    """Faces × 3 × 2: each corner's column and row in its texture."""
    origin: Indices
    """The scan's triangle that each is a part of."""


def subdivide(faces: Faces, node_count: int, longest: float) -> tuple[Faces, Indices]:
    """Split each edge of more than `longest` texels once. Also returns the two ends of each new node's edge."""
    keys = edge_keys(faces.nodes, np.roll(faces.nodes, -1, 1))
    split = np.unique(keys[_lengths(faces.texels) > longest**2])
    if not len(split):
        return faces, np.empty((0, 2), np.int32)
    # Both faces of an edge take its new node, even across a UV seam where only one of them is long.
    at = np.minimum(np.searchsorted(split, keys), len(split) - 1).astype(np.int32)
    middles = np.where(split[at] == keys, at + node_count, -1)

    finished, nodes, texels, origin = [], faces.nodes, faces.texels, faces.origin
    while len(nodes):
        is_whole = (middles[:, 0] & middles[:, 1] & middles[:, 2]) < 0
        finished.append((nodes[is_whole], texels[is_whole], origin[is_whole]))
        rows = np.flatnonzero(~is_whole)
        # The longest edge goes first, which keeps slivers from multiplying.
        edge = np.where(middles[rows] >= 0, _lengths(texels[rows]), -1).argmax(1)
        turned = rows[:, None], (edge[:, None] + np.arange(3)) % 3
        nodes, texels, middles, origin = (np.repeat(part, 2, 0) for part in
                                          (nodes[turned], texels[turned], middles[turned], origin[rows]))  # fmt: skip
        nodes[::2, 1] = nodes[1::2, 0] = middles[::2, 0]
        texels[::2, 1] = texels[1::2, 0] = (texels[::2, 0] + texels[::2, 1]) / 2
        middles[:, 0] = middles[::2, 1] = middles[1::2, 2] = -1
    return Faces(*map(np.concatenate, zip(*finished, strict=True))), edge_ends(split)


def _lengths(texels: Floats) -> Floats:
    """Squared, of the edge that starts at each corner."""
    edges = np.roll(texels, -1, 1) - texels
    return dot(edges, edges)
