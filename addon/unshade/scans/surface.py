"""The welded, subdivided copy of a scan on whose nodes the light is found.

A value on the nodes knows nothing of UVs, materials or objects, so it cannot have a seam where they meet.
"""

from collections.abc import Sequence

import numpy as np

from .rays import RayCaster
from .scan import Flags, Floats, Indices, Scan, dot, sums, unit, uv_areas
from .subdivision import Faces, subdivide
from .welding import weld

MOST_NODES = 900_000  # that subdivision aims for
SHORTEST_EDGE = 2.0  # texels
TEXELS_PER_NODE = 0.3  # ÷ the longest edge squared
COARSE_NODES = 15_000  # enough for the sky's light, which is soft
RAY_OFFSET = 2e-4  # of the scan's size


class Surface:
    def __init__(self, scan: Scan, shapes: Sequence[tuple[int, int]]) -> None:
        """`shapes` has the height and width of each texture."""
        points, normals, self.corners = weld(scan)
        """The node at each corner of the scan's own triangles."""
        sizes = np.array([*shapes, (0, 0), (0, 0)], np.float32)[scan.textures, None, ::-1]
        uv = scan.uv - np.floor(scan.uv.mean(1, keepdims=True))
        texels = (uv * np.float32([1, -1]) + np.float32([0, 1])) * sizes
        longest = max(SHORTEST_EDGE, np.sqrt(np.abs(uv_areas(texels)).sum() / MOST_NODES / TEXELS_PER_NODE))
        faces = Faces(self.corners, texels, np.arange(len(texels), dtype=np.int32))

        self._parents: list[Indices] = []
        self.coarse_count, self.coarse_faces, count = len(points), faces.nodes, len(points)
        widest = np.abs(texels - np.roll(texels, 1, 1)).max()
        for halvings in range(int(np.log2(max(widest / longest, 1))), -2, -1):
            faces, parents = subdivide(faces, count, longest * 2.0 ** max(halvings, 0))
            self._parents.append(parents)
            count += len(parents)
            if self.coarse_count < COARSE_NODES:
                self.coarse_count, self.coarse_faces = count, faces.nodes

        self.faces, self.count = faces, count
        self.points, self.normals = self.interpolated(points), unit(self.interpolated(normals))
        self.origins = self.points + self.normals * np.float32(RAY_OFFSET)
        """Where rays start from."""
        self.rays = RayCaster(self.points, faces.nodes)
        self.graph = Graph(faces.nodes, count)

    def interpolated(self, values: Floats) -> Floats:
        """For all nodes, from values for the first of them: the welded vertices, or the coarse nodes."""
        start = self.count - sum(map(len, self._parents))
        for parents in self._parents:
            if start >= len(values):
                values = np.concatenate([values, (values[parents[:, 0]] + values[parents[:, 1]]) / 2])
            start += len(parents)
        return values

    def at(self, values: Floats, face: Indices, weights: Floats) -> Floats:
        """Values on the nodes, at barycentric places."""
        nodes = self.faces.nodes.take(face, 0)
        return sum(values.take(nodes[:, corner], 0) * weights[:, corner, None] for corner in range(3))  # type: ignore[return-value]

    def exposed(self, nodes: Indices | slice, direction: Floats) -> Floats:
        """The cosine towards a direction, or 0 where the scan is in the way."""
        cosine = np.maximum(dot(self.normals[nodes], direction), 0)
        facing = np.flatnonzero(cosine)
        cosine[facing] *= self.rays.is_open(self.origins[nodes][facing], direction)
        return cosine

    def filled(self, values: Floats, is_known: Flags) -> Floats:
        """Each unknown node takes the mean of its nearest known neighbours, or of all if its island has none."""
        values, is_known = np.where(is_known[:, None], values, 0), is_known.copy()
        fallback = values.sum(0) / max(is_known.sum(), 1)
        unknown = np.flatnonzero(~is_known)
        owner, neighbour = self.graph.around(unknown)
        front = np.unique(unknown[owner[is_known[neighbour]]])
        while len(front):
            owner, neighbour = self.graph.around(front)
            use = is_known[neighbour]
            values[front] = sums(owner[use], values[neighbour[use]], len(front)) / np.bincount(owner[use])[:, None]
            is_known[front] = True
            front = np.unique(neighbour[~is_known[neighbour]])
        values[~is_known] = fallback
        return values


class Graph:
    """Which nodes share an edge. Each node is also its own neighbour."""

    def __init__(self, faces: Indices, count: int) -> None:
        start, end = faces.ravel().astype(np.int64), np.roll(faces, -1, 1).ravel().astype(np.int64)
        keys = np.unique(np.concatenate([start * count + end, end * count + start, np.arange(count) * (count + 1)]))
        self._neighbours = (keys % count).astype(np.int32)
        self._degrees = np.bincount(keys // count)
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
