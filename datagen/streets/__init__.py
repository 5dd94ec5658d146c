"""Composes one street frame: a street of a procedural city, a camera in it, a sky and several suns."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ..materials.fields import Canvas
from ..settings import Settings
from ..shot import Shot
from . import figures, frontages, furniture, road, vehicles
from .city import City
from .daylight import daylight
from .districts import DISTRICTS
from .street import Street


def compose(settings: Settings, index: int) -> tuple[Shot, dict[str, Any]]:
    """The shot, and the parameters that go into the index. A city has one street of each district."""
    number, district = index // len(DISTRICTS), DISTRICTS[index % len(DISTRICTS)]
    # The same size at every resolution, and a stream each, so that neither the size nor the suns change the street.
    for_city, for_street, for_light = (
        Canvas(256, np.random.default_rng([settings.seed, *key])) for key in ((number, 1), (index, 2), (index, 3))
    )
    street = Street(for_street, City(for_city), district)
    camera, light = street.camera(), daylight(for_light, settings.suns)
    _build(street)
    specular = for_street.rng.uniform(0.25, 0.5)
    shot = Shot(street.model.meshes(), camera, light.sky, light.suns, light.shares[0], specular, scene_labels=True)
    return shot, {
        "subject": f"city-{settings.seed}-{number}",
        "district": district.name,
        "season": street.city.season,
        "view": "car" if street.is_driving else "eye",
        "camera": asdict(camera) | camera.intrinsics(*settings.resolution) | {"rotation": camera.rotation.tolist()},
        "sky": light.weather,
        "suns": [asdict(sun) | {"share": share.tolist()} for sun, share in zip(light.suns, light.shares, strict=True)],
        "specular": specular,
    }


def _build(s: Street) -> None:
    road.land(s)
    road.carriageway(s)
    frontages.far_end(s)
    if s.district.traffic:
        vehicles.traffic(s)
    if not s.pavement and s.c.chance(0.35):
        furniture.overhead(s)
    for sign in (1, -1):
        with s.side(sign):
            _roadside(s)


def _roadside(s: Street) -> None:
    c, frontage = s.c, str(s.rng.choice(s.district.frontages))
    if s.pavement:
        road.pavement(s)
        figures.crowd(s)
    else:
        furniture.barrier(s)
    if s.has_parking:
        vehicles.parked_cars(s)
    if s.crossing and s.lanes > 1:
        furniture.traffic_light(s, s.crossing[0] - 1)
    if c.chance(s.district.trees):
        furniture.street_trees(s)
    if c.chance(0.5):
        furniture.lamps(s)
    if frontage in ("gardens", "fields") and c.chance(0.4):
        furniture.power_line(s)
    furniture.clutter(s)
    frontages.FRONTAGES[frontage](s)
