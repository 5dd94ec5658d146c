"""Smoothing and inpainting along a mesh's edges."""

import numpy as np

from .scan import Flags, Floats, Indices, edge_ends, edge_keys, sums


class Graph:
    """Which nodes share an edge. Each node is also its own neighbour."""

    def __init__(self, faces: Indices, count: int) -> None:
        keys = np.sort(edge_keys(faces, np.roll(faces, -1, 1)), axis=None)
        edges = edge_ends(keys[np.diff(keys, prepend=-1) != 0])
        itself = np.arange(count, dtype=np.int32)
        owners, neighbours = (np.concatenate([edges[:, end], edges[:, 1 - end], itself]) for end in (0, 1))
        self._neighbours, self._degrees = neighbours[np.argsort(owners, kind="stable")], np.bincount(owners)
        self._starts = np.cumsum(self._degrees) - self._degrees

    def around(self, nodes: Indices) -> tuple[Indices, Indices]:
        """For each neighbour of these nodes: the place in `nodes` of the one that it adjoins, and itself."""
        degrees = self._degrees[nodes]
        owner = np.repeat(np.arange(len(nodes)), degrees)
        shift = self._starts[nodes] - (np.cumsum(degrees) - degrees)
        return owner, self._neighbours[np.arange(len(owner)) + shift[owner]]

    def smoothed(self, values: Floats, rounds: int = 1) -> Floats:
        """Each round replaces a node's value by the mean over its neighbours."""
        if values.ndim > 1:
            return np.stack([self.smoothed(column, rounds) for column in values.T], 1)
        share = 1 / self._degrees.astype(np.float32)
        for _ in range(rounds):
            values = np.add.reduceat(values.take(self._neighbours), self._starts) * share
        return values

    def filled(self, values: Floats, is_known: Flags) -> Floats:
        """Each unknown node takes the mean of its nearest known neighbours, or of all if its island has none."""
        values, is_known = np.where(is_known[:, None], values, 0), is_known.copy()
        fallback = values.sum(0) / max(is_known.sum(), 1)
        unknown = np.flatnonzero(~is_known)
        owner, neighbour = self.around(unknown)
        front = np.unique(unknown[owner[is_known[neighbour]]])
        while len(front):
            owner, neighbour = self.around(front)
            use = is_known[neighbour]
            values[front] = sums(owner[use], values[neighbour[use]], len(front)) / np.bincount(owner[use])[:, None]
            is_known[front] = True
            front = np.unique(neighbour[~is_known[neighbour]])
        values[~is_known] = fallback
        return values


def components(ends: Indices, count: int) -> Indices:
    """The number of each node's connected component, from the 2 × links ends of the links between them."""
    label = np.arange(count)
    while (ends := ends[:, ends[0] != ends[1]]).size:  # union-find: hook roots together, then shorten the paths
        label[ends.max(0)] = ends.min(0)
        while (label != (shorter := label[label])).any():
            label = shorter
        ends = label[ends]
    return np.unique(label, return_inverse=True)[1]
