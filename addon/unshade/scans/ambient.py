"""How much of each part of the sky reaches a node, and how much light the scan throws on it."""

from collections.abc import Callable

import numpy as np

from ..imaging import parallel
from .graph import Graph
from .scan import Floats, Indices, directions, dot
from .surface import Surface

RAYS = 16_000_000  # about half of them face away, and cost nothing
DIRECTIONS = (96, 192)

PATCHES = np.array(
    [np.roll((side, a / 2, b / 2), axis) for axis in range(3) for side in (-1, 1) for a in (-1, 1) for b in (-1, 1)]
) / np.sqrt(1.5)
"""The centres of 24 patches of sky, the quarters of a cube's faces. They go all round: a scan may lie any way up."""


def ambient(surface: Surface, colours: Floats, progress: Callable[[float], None]) -> tuple[Floats, Floats]:
    """For the coarse nodes: the light from each patch of a white sky, and the bounced light in RGB.

    A scan's colours are the light that left it, so one gather of them holds every bounce.
    """
    count = surface.coarse_count
    towards = directions(int(np.clip(RAYS / count, *DIRECTIONS)))
    normals, origins = surface.normals[:count], surface.origins[:count]

    def gather(direction: Floats) -> tuple[Floats, Indices, Floats]:
        cosine = np.maximum(dot(normals, direction), 0)
        facing = np.flatnonzero(cosine)
        face = surface.rays.first(origins.take(facing, 0), direction)
        blocked, face = facing[face >= 0], face[face >= 0]
        return cosine, blocked, colours[surface.faces.nodes[face, 0]] * cosine[blocked, None]

    sky, bounce = np.zeros((len(PATCHES), count), np.float32), np.zeros((count, 3), np.float32)
    total = np.full(count, 1e-9, np.float32)
    for number, (cosine, blocked, light) in enumerate(parallel.results(gather, towards)):
        total += cosine
        cosine[blocked] = 0
        sky[np.argmax(PATCHES @ towards[number])] += cosine
        bounce[blocked] += light
        progress(number / len(towards))
    # Every node looks the same ways, which leaves bands and no noise. One round of smoothing hides them.
    return (sky / total).T, Graph(surface.coarse_faces, count).smoothed(bounce / total[:, None])
