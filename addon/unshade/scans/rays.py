"""Ray casting, by Embree."""

from dataclasses import dataclass

import numpy as np

from ..errors import UnshadeError
from ..pipeline.libraries import load_visual_cpp
from .scan import Flags, Floats, Indices


@dataclass(frozen=True)
class Hits:
    is_hit: Flags
    """For each ray. The other fields leave out the rays that missed."""
    triangle: Indices
    weights: Floats
    """Barycentric, hits × 3."""
    distance: Floats


class RayCaster:
    """Casts bundles of parallel rays at triangles. Several threads may use it at once."""

    def __init__(self, points: Floats, triangles: Indices) -> None:
        try:
            load_visual_cpp()
            from embreex import mesh_construction, rtcore_scene
        except ImportError as error:
            remedy = "scans need an x86-64 processor or Apple silicon; on one, install Unshade again"
            raise UnshadeError(f"Embree did not load ({error}): {remedy}") from error

        self._scene = rtcore_scene.EmbreeScene(robust=True)  # or rays slip between neighbouring triangles
        mesh_construction.TriangleMesh(self._scene, points.astype(np.float32), triangles.astype(np.int32))
        self.first(np.zeros((1, 3), np.float32), np.ones(3, np.float32))  # the first ray builds the BVH

    def is_open(self, origins: Floats, direction: Floats) -> Flags:
        return self._scene.run(*_rays(origins, direction), query="OCCLUDED") < 0  # type: ignore[no-any-return]

    def first(self, origins: Floats, direction: Floats) -> Indices:
        """The triangle that each ray meets first, or -1."""
        return self._scene.run(*_rays(origins, direction))  # type: ignore[no-any-return]

    def cast(self, origins: Floats, direction: Floats) -> Hits:
        found = self._scene.run(*_rays(origins, direction), output=1)
        is_hit = found["primID"] >= 0
        triangle, u, v, distance = (found[name][is_hit] for name in ("primID", "u", "v", "tfar"))
        return Hits(is_hit, triangle, np.stack([1 - u - v, u, v], 1), distance)


def _rays(origins: Floats, direction: Floats) -> tuple[Floats, Floats]:
    return np.ascontiguousarray(origins, np.float32), np.tile(direction.astype(np.float32), (len(origins), 1))
