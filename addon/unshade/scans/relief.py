"""Telling a scan that has no seams, such as a drone's terrain, by its shape."""

import numpy as np

from .scan import Floats, Indices, uv_areas

LEAST_TRIANGLES, MOST_TRIANGLES = 2000, 30000  # that are looked at
ONCE = 1.1  # of the texture's width, and of its area
CELLS = 6  # along each side. Within one, the normals of a bent plane, a ball or a ring are nearly quadratic
LEAST_CORNERS = 100  # in a cell
ROUGH = 0.03  # radians
LEAST_ROUGH_SHARE = 0.4  # of the cells, which is more than a fold or two pass through


def is_terrain(uv: Floats, normals: Floats, triangles: Indices) -> bool:
    """Whether a dense mesh with relief all over wears its texture once. The normals are those of the vertices."""
    if len(uv) < LEAST_TRIANGLES or np.abs(uv_areas(uv)).sum() > ONCE:
        return False
    some = np.random.default_rng(0).permutation(len(uv))[:MOST_TRIANGLES]
    places, normals = uv[some].reshape(-1, 2), normals[triangles[some].ravel()]
    low, high = np.quantile(places, [0.001, 0.999], axis=0)
    if not (0 < (high - low).min() <= (high - low).max() <= ONCE):
        return False
    cells, within = np.divmod(((places - low) / (high - low)).clip(0, 0.9999) * CELLS, 1)
    numbers = cells @ (1, CELLS)
    members = (numbers == number for number in range(CELLS**2))
    is_rough = [_roughness(within[own], normals[own]) > ROUGH for own in members if own.sum() >= LEAST_CORNERS]
    return sum(is_rough) > LEAST_ROUGH_SHARE * len(is_rough)


def _roughness(places: Floats, normals: Floats) -> float:
    """How far the normals lie from a smooth bend, as a root mean square."""
    u, v = places.T
    terms = np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], 1)
    rest = normals - terms @ np.linalg.lstsq(terms, normals, rcond=None)[0]
    return float(np.sqrt((rest**2).sum(1).mean()))
