"""Composes one scan: a shape in a material, with paint, under a sun and a sky."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .. import lighting, occluders
from ..materials.fields import Canvas
from ..mesh import Array, Mesh, sheets
from ..settings import Settings
from ..shot import Camera, Shot
from ..surfaces import pick_material, pick_sky
from . import paint
from .shapes import SHAPES

LIGHTS = ("sun", "sun", "occluded", "sun", "unlit", "sun", "overcast")
"""Frames take turns over the shapes, the paints and these. The counts share no factor, so all meet."""
LOW_POLY_EVERY = 9


@dataclass
class Subject:
    shot: Shot
    """Its one mesh holds the solids, and its camera is not used."""
    paint: str
    is_lit: bool
    is_low_poly: bool
    """The mesh is decimated after the bake, so it is only roughly what threw the shadows."""
    rng: np.random.Generator


def compose(settings: Settings, index: int) -> tuple[Subject, dict[str, Any]]:
    """The subject, and the parameters that go into the index."""
    rng = np.random.default_rng([settings.seed, index])
    family, name, material = pick_material(settings, index, Canvas(256, rng))
    shape, paint_kind, light = (kinds[index % len(kinds)] for kinds in (list(SHAPES), paint.KINDS, LIGHTS))
    texture = np.dstack([material.albedo, np.ones(material.albedo.shape[:2])])
    solids: Mesh = sheets(np.stack(SHAPES[shape](rng)), np.ones(4), np.zeros(2), texture)
    sky_name, sky = pick_sky(settings.hdris, rng)
    sun = lighting.random_sun(rng)
    share = rng.uniform(0.6, 0.85) * np.exp(rng.uniform(0, 0.12) * np.array([0.7, 0, -1.3])) * (light != "overcast")
    occluder = str(rng.choice(list(occluders.KINDS))) if light == "occluded" else None
    shot = Shot([solids], Camera((0.5, -2, 1), (0.5, 0.5, 0), 2), _over_ground(sky, rng), [sun], share, specular=0)
    if occluder:
        shot.occluders[0] = occluders.occluder(occluder, sun, rng)
        shot.occluders[0].points += sun.direction  # clear of the scan
    is_low_poly = (index + 1) % LOW_POLY_EVERY == 0
    return Subject(shot, paint_kind, light != "unlit", is_low_poly, rng), {
        "subject": name,
        "family": family,
        "shape": shape,
        "paint": paint_kind,
        "light": light,
        "low_poly": is_low_poly,
        "sky": sky_name,
        "suns": [asdict(sun) | {"occluder": occluder, "share": share.tolist()}],
    }


def _over_ground(sky: Array, rng: np.random.Generator) -> Array:
    """Below the horizon is ground that was not scanned, which throws light of its own colour."""
    sky = sky.copy()
    sky[: len(sky) // 2] = rng.uniform(0.1, 0.9) * np.exp(rng.uniform(0, 0.3) * np.array([1, 0.3, -1]))
    return sky
