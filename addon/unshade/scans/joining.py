"""Several meshes as one scan."""

from collections.abc import Sequence

import numpy as np

from .atlas import DOWN
from .rays import RayCaster
from .scan import Floats, Scan

COPIED = 0.8  # the share of a mesh's triangles that lie on another's texels, if it is a copy
SAMPLES = 2000


def joined(meshes: Sequence[Scan]) -> Scan:
    starts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])

    def corners(name: str) -> Floats | None:
        parts = [getattr(mesh, name) for mesh in meshes]
        if all(part is None for part in parts):
            return None
        blanks = (np.zeros((len(mesh.triangles), 3, 3), np.float32) for mesh in meshes)
        return np.concatenate([blank if part is None else part for part, blank in zip(parts, blanks, strict=True)])

    return Scan(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)]),
        np.concatenate([mesh.textures for mesh in meshes]),
        np.concatenate([mesh.uv for mesh in meshes]),
        corners("normals"),
        corners("colours"),
    )


def originals(meshes: Sequence[Scan]) -> list[int]:
    """Those that are no duplicate or level of detail of an earlier one. A copy threw no shadow on the scan."""
    kept: list[tuple[int, RayCaster | None]] = []
    for number, mesh in enumerate(meshes):
        flat = _flat(mesh) if len(meshes) > 1 and mesh.colours is None else np.empty((0, 3, 3), np.float32)
        centres = flat[:: len(flat) // SAMPLES + 1].mean(1) - DOWN
        is_taken = np.zeros(len(centres), bool)
        for rays in filter(None, (rays for _, rays in kept)):
            is_taken |= rays.first(centres, DOWN) >= 0
        if is_taken.sum() <= COPIED * len(centres):
            corners = np.arange(3 * len(flat)).reshape(-1, 3)
            kept.append((number, RayCaster(flat.reshape(-1, 3), corners) if len(flat) else None))
    return [number for number, _ in kept]


def _flat(mesh: Scan) -> Floats:
    """Its textured triangles in their textures, which lie side by side."""
    uv = mesh.uv - np.floor(mesh.uv.mean(1, keepdims=True))
    uv[..., 0] += 2 * mesh.textures[:, None]
    return np.dstack([uv, np.zeros(uv.shape[:2], np.float32)])[mesh.textures >= 0]
