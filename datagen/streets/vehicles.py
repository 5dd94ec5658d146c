"""Cars, vans, buses and lorries. Each is centred on the origin and heads towards +y."""

import numpy as np

from ..mesh import Array
from .model import Finish, stacked
from .street import Street

PAINTS = ("e8e8e8", "e0e0e0", "181818", "202428", "a8acb0", "686c70", "283858", "981c1c", "405868", "b0a890")
TYRE, GLASS = Finish(np.full(3, 0.02), 0.8), Finish(np.array([0.012, 0.016, 0.02]), 0.12)
CARS = {  # length, height, and where the glass starts and the roof starts, ends and the glass ends, from the tail
    "saloon": (4.6, 1.42, (0.14, 0.3, 0.57, 0.75)),
    "hatchback": (4.0, 1.48, (0.03, 0.15, 0.56, 0.77)),
    "estate": (4.6, 1.7, (0.03, 0.1, 0.58, 0.73)),
    "van": (5.1, 2.1, (0.02, 0.04, 0.72, 0.86)),
}


def car(s: Street) -> None:
    m, kind = s.model, str(s.rng.choice(list(CARS), p=[0.32, 0.32, 0.26, 0.1]))
    length, height, cabin = CARS[kind]
    length, half, belt = length * s.c.vary(1, 0.04), s.rng.uniform(0.85, 0.95), 0.45 + height * 0.34
    paint = s.paint(*(PAINTS if s.c.chance(0.9) else ()), roughness=s.rng.uniform(0.28, 0.38))
    along = np.array([0, 0.002, 0.012, 0.05, 0.2, 0.72, 0.9, 0.975, 0.998, 1])[:, None]
    width = half * np.array([0, 0.8, 0.9, 0.98, 1, 1, 0.96, 0.86, 0.7, 0])[:, None]
    top = belt * np.array([0.9, 0.9, 0.97, 1, 1, 1, 0.9, 0.8, 0.68, 0.68])[:, None]
    across, up = (
        [-0.85, -1, -1, -0.93, -0.75, 0.75, 0.93, 1, 1, 0.85, -0.85],
        [0, 0.1, 0.7, 0.95, 1, 1, 0.95, 0.7, 0.1, 0, 0],
    )
    m.add(stacked(width * across, (along - 0.5) * length, 0.22 + (top - 0.22) * up), paint)

    y, sides = (np.array(cabin) - 0.5) * length, np.array([-1, 1, 1, -1])
    low, high = (
        stacked(sides * half * 0.91, y[[0, 0, 3, 3]], belt - 0.04),
        stacked(sides * half * 0.72, y[[1, 1, 2, 2]], height),
    )
    walls = np.stack([np.stack([ring, np.roll(ring, -1, 0)], 1) for ring in (low, high)], 1)
    m.add(walls, paint)
    m.ruled((high[0], high[1]), (high[3], high[2]), paint)
    m.rod(np.stack([high, np.roll(high, -1, 0)], 1) - [0, 0, 0.02], 0.04, paint)
    panes = [(2, 0.05, 0.95), (1, 0.54, 0.95), (3, 0.05, 0.46)]
    for wall, start, stop in panes if kind == "van" else [*panes, (0, 0.08, 0.92), (1, 0.08, 0.5), (3, 0.5, 0.92)]:
        m.add(_pane(walls[wall], start, stop), GLASS)

    _wheels(s, half, length * np.array([-0.3, 0.31]), 0.24 + height * 0.055)
    mirror = np.array([-1, 1]) * (half + 0.04)
    m.box((mirror - 0.09, mirror + 0.09), (y[3] - 0.4, y[3] - 0.32), (belt, belt + 0.12), paint)
    _lights(s, half, length, belt)


def _pane(wall: Array, start: float, stop: float) -> Array:
    """A part of a quad, just proud of it."""
    u, v = np.array([[1 - start, start], [1 - stop, stop]]), np.array([[0.86, 0.14], [0.1, 0.9]])
    normal = np.cross(wall[0, 1] - wall[0, 0], wall[1, 0] - wall[0, 0])
    return np.einsum("ar,bc,rck->abk", v, u, wall) + 0.012 * normal / np.linalg.norm(normal)


def lorry(s: Street) -> None:
    """A box lorry or a bus."""
    m, half, height = s.model, 1.22, s.rng.uniform(3, 3.7)
    end, paint = s.rng.uniform(3.5, 5.5), s.paint(*("e0e0e0",) * s.c.chance(0.5), roughness=0.35)
    if s.c.chance(0.4):
        panes = np.arange(0.3 - end, end - 1.4, 1.4)
        m.box((-half, half), (-end, end), (0.35, 3), paint)
        m.box((-half - 0.01, half + 0.01), (panes, panes + 1.28), (1.5, 2.55), GLASS)
        m.box((0.12 - half, half - 0.12), (-end - 0.01, end + 0.01), (1.5, 2.6), GLASS)
    else:
        m.box((-half, half), (-end, end - 2), (1.05, height), s.pick([paint, paint, s.city.mural, *s.city.signs[:1]]))
        m.box((0.1 - half, half - 0.1), (-end, end - 2), (0.45, 1.05), TYRE)
        m.box((0.08 - half, half - 0.08), (end - 1.85, end), (0.45, 2.6), s.paint(*PAINTS, roughness=0.3))
        m.box(
            ([0.07 - half, 0.2 - half], [half - 0.07, half - 0.2]),
            (end - 1, [end - 0.15, end + 0.01]),
            (1.6, 2.35),
            GLASS,
        )
    _wheels(s, half + 0.02, end * np.array([-0.55, 0.7]), 0.48)
    _lights(s, half, 2 * end, 1.1)


def _wheels(s: Street, half: float, axles: Array, radius: float) -> None:
    def axle(reach: list[float]) -> Array:
        return stacked(np.array([-1, 1])[:, None, None] * (half + np.array(reach)), axles[:, None], radius)

    s.model.rod(axle([-0.25, -0.25, 0.01, 0.025, 0.025]), radius * np.array([0, 1, 1, 0.92, 0]), TYRE, 14)
    s.model.rod(axle([0.003, 0.006]), np.array([radius + 0.07, 0]), TYRE, 14)  # the dark of the wheel arch
    s.model.rod(axle([0.03, 0.045]), np.array([radius * 0.62, 0]), s.paint("b0b0b0", "606060", roughness=0.35), 12)


def _lights(s: Street, half: float, length: float, belt: float) -> None:
    m, end, lamps = s.model, length / 2 + 0.015, (half * np.array([-0.84, 0.45]), half * np.array([-0.45, 0.84]))
    m.box(lamps, (-end, 0.2 - end), (belt * 0.72, belt * 0.87), s.paint("981414", roughness=0.2))
    m.box(lamps, (end - 0.35, end - 0.03), (belt * 0.6, belt * 0.73), s.paint("d0d4d8", roughness=0.2))
    m.box((-half * 0.75, half * 0.75), (-end, end), (0.2, 0.38), TYRE)
    m.box((-half * 0.4, half * 0.4), (0, end), (belt * 0.55, belt * 0.68), TYRE)
    m.box((-0.26, 0.26), (-end - 0.01, end + 0.01), (0.42, 0.53), s.paint("e8e8e0", "e8e8e0", "e0c030"))


def traffic(s: Street) -> None:
    for x in s.lane_centres().tolist():
        is_oncoming = bool(s.pavement) and x * s.city.drives_on < -0.1
        for y in s.rng.uniform(-8, s.end * 0.7, s.rng.poisson(s.district.traffic * s.end / 130)).tolist():
            is_large = s.lanes > 1 and y > 12 and s.c.chance(0.14)
            if all(s.claim(x, y + offset, 1.1) for offset in ((-4.6, -2.3, 0, 2.3, 4.6) if is_large else (-1.4, 1.4))):
                with s.at(x + s.rng.normal(0, 0.15), y, 180 * is_oncoming):
                    (lorry if is_large else car)(s)


def parked_cars(s: Street) -> None:
    x, share, turn = s.kerb - 1.05, s.rng.uniform(0.2, 0.9), s.rng.choice([0, 180])
    for y in s.spots(5.9, 0.1, end=90):
        if s.c.chance(share) and s.claim(x, y - 1.2, 1) and s.claim(x, y + 1.2, 1):
            with s.at(x, y, turn + s.rng.normal(0, 1.5)):
                car(s)
