"""Telling a scan's atlas from a photo that is merely wrapped round a mesh."""

from collections.abc import Sequence

import numpy as np

from ..imaging.encoding import colour_channels
from .atlas import Texture
from .relief import is_terrain
from .scan import Floats, Indices, Scan, dot, edge_keys, unit, uv_areas
from .welding import weld

LEAST_SEAMS, MOST_SEAMS = 40, 4000  # edges
LEAST_JUMP = 0.15  # of the texture
MARGINS = (0.15, 0.5)  # by which seams must agree better than chance: with very many edges, and with few
MOST_LAYERS = 2.5  # of UVs on a texture, on average; mirroring makes 2
ALONG = np.linspace(0.15, 0.85, 8, dtype=np.float32)[:, None]
INSET = 0.75  # texels, which keeps clear of the gutter


def is_atlas(scan: Scan, textures: Sequence[Texture]) -> bool:
    """Whether the colours agree across the UV seams, as they only do if they were baked on this very mesh.

    With too few seams to tell, the mesh's shape decides.
    """
    textured = np.flatnonzero(scan.textures >= 0)
    if np.abs(uv_areas(scan.uv[textured])).sum() > MOST_LAYERS * len(np.unique(scan.textures[textured])):
        return False
    _, normals, nodes = weld(scan)
    nodes, uv = nodes[textured], scan.uv[textured]
    keys = edge_keys(nodes, np.roll(nodes, -1, 1)).ravel()
    order = np.argsort(keys)
    shared = np.flatnonzero(np.diff(keys[order]) == 0)
    sides = np.stack([order[shared], order[shared + 1]])  # 2 × edges, each as triangle × 3 + corner
    triangle, corner = np.divmod(sides, 3)
    numbers = scan.textures[textured][triangle]
    jump = uv[triangle[0], corner[0]] - uv[triangle[1], (corner[1] + 1) % 3]
    # A photo agrees with itself over a short jump, and a tiling one over whole tiles.
    seams = np.flatnonzero((np.abs(jump - np.rint(jump)) > LEAST_JUMP).any(1) | (numbers[0] != numbers[1]))
    seams = seams[:: len(seams) // MOST_SEAMS + 1]
    if len(seams) < LEAST_SEAMS:
        wearers = (scan.textures[textured] == number for number in np.unique(scan.textures[textured]))
        return any(is_terrain(uv[own], normals, nodes[own]) for own in wearers)
    turned = (corner[:, seams, None] + np.arange(3)) % 3
    brightness = [
        _along_edges(uv[triangle[side, seams, None], turned[side]], numbers[side, seams], textures) for side in (0, 1)
    ]
    brightness[1] = brightness[1][:, ::-1]  # the two triangles run along their edge in opposite directions
    chance = np.random.default_rng(0).permutation(brightness[1])
    across, by_chance = (np.median(np.abs(brightness[0] - other)) for other in (brightness[1], chance))
    return bool(across < (1 - np.clip(6 / np.sqrt(len(seams)), *MARGINS)) * by_chance)


def _along_edges(uv: Floats, numbers: Indices, textures: Sequence[Texture]) -> Floats:
    """The log brightness at several places just inside each triangle's first edge."""
    brightness = np.zeros((len(uv), len(ALONG)))
    for number, texture in enumerate(textures):
        size = np.array(texture.pixels.shape[1::-1])
        corners = (uv[numbers == number] * (1, -1) * size)[:, :, None]
        places = corners[:, 0] * (1 - ALONG) + corners[:, 1] * ALONG
        inwards = corners[:, 2] - places
        edge = unit(corners[:, 1] - corners[:, 0])
        inwards -= edge * dot(inwards, edge)[..., None]
        places += inwards * INSET / np.maximum(np.linalg.norm(inwards, axis=-1, keepdims=True), 2 * INSET)
        x, y = np.moveaxis(np.floor(places).astype(np.int64) % size, -1, 0)
        light = texture.encoding.decode(texture.pixels[y, x, : colour_channels(texture.pixels)])
        brightness[numbers == number] = np.log(np.nan_to_num(light).clip(0, 1e4).mean(2) + 0.005)
    return brightness
