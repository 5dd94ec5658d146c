"""The welded, subdivided copy of a scan on whose nodes the light is found.

A value on the nodes knows nothing of UVs, materials or objects, so it cannot have a seam where they meet.
"""

from collections.abc import Sequence

import numpy as np

from .graph import Graph
from .rays import RayCaster
from .scan import Floats, Indices, Scan, dot, unit, uv_areas
from .subdivision import Faces, subdivide
from .welding import weld

MOST_NODES = 900_000  # that subdivision aims for
SHORTEST_EDGE = 2.0  # texels
TEXELS_PER_NODE = 0.3  # ÷ the longest edge squared
COARSE_NODES = 15_000  # enough for the sky's light, which is soft
RAY_OFFSET, LEAST_OFFSET = 2e-4, 1e-6  # of the scan's size, and of its bounds, where floats run out


class Surface:
    def __init__(self, scan: Scan, shapes: Sequence[tuple[int, ...]]) -> None:
        """`shapes` has the height and width of each texture."""
        points, normals, self.corners = weld(scan)
        """The node at each corner of the scan's own triangles."""
        sizes = np.array([*shapes, (0, 0), (0, 0)], np.float32)[scan.textures, None, ::-1]
        uv = scan.uv - np.floor(scan.uv.mean(1, keepdims=True))
        texels = (uv * np.array([1, -1], np.float32) + np.array([0, 1], np.float32)) * sizes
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
        self.size = size_of(self.points)
        self.origins = self.points + self.normals * np.float32(max(RAY_OFFSET * self.size, LEAST_OFFSET))
        """Where rays start from."""
        self.rays = RayCaster(self.points, faces.nodes)
        self.graph = Graph(faces.nodes, count)

    def turn_inside_out(self) -> None:
        self.normals, self.origins = -self.normals, 2 * self.points - self.origins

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


def size_of(points: Floats) -> float:
    """About the length of the longest side, whatever stray bits lie around."""
    low, high = np.quantile(points[:: len(points) // 10_000 + 1], (0.02, 0.98), 0)
    return float(np.linalg.norm(high - low)) / 1.5 + 1e-4
