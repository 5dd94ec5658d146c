"""What stands at the roadside: lamps, signs, poles, barriers and clutter."""

from collections.abc import Callable

import numpy as np

from . import plants
from .model import Finish, stacked
from .street import BEHIND, Street

METALS = ("909498", "b0b4b8", "303434", "384840")


def lamps(s: Street) -> None:
    metal, x = s.paint(*METALS), s.kerb + (0.35 if s.pavement else 1.2)
    height = s.rng.uniform(3.5, 5) if s.pavement and s.c.chance(0.4) else s.rng.uniform(7, 10)
    for y in s.spots(height * s.rng.uniform(3, 5)):
        if s.claim(x, y, 0.2):
            with s.at(x, y):
                s.model.post(0, 0, (0, height), 0.07, metal)
                if height < 6:
                    s.model.ball((0, 0, height + 0.2), 0.2, 0.26, s.paint("d8d8d0"))
                else:
                    s.model.rod([(0, 0, height), (-0.6, 0, height + 0.4), (-1.8, 0, height + 0.5)], 0.045, metal)
                    s.model.box((-2.4, -1.7), (-0.14, 0.14), (height + 0.42, height + 0.56), metal)


def power_line(s: Street) -> None:
    x, height, y = s.kerb + s.pavement + 0.3 + 2 * (not s.pavement), s.rng.uniform(7, 9), np.array(s.spots(30))
    wood, t = s.paint("584838", "888880", roughness=0.9), np.linspace(0, 1, 9)
    with s.curved():
        s.model.post(x, y, (0, height), 0.12, wood)
        s.model.box((x - 0.9, x + 0.9), (y - 0.05, y + 0.05), (height - 0.6, height - 0.48), wood)
        along = y[:-1, None] + np.diff(y)[:, None] * t
        wires = stacked(x + np.array([-0.8, 0.3, 0.8])[:, None, None], along, height - 0.45 - 3 * t * (1 - t))
        s.model.rod(wires, 0.014, s.paint("202020"), 3)


def barrier(s: Street) -> None:
    """A steel guard rail or a concrete wall, after a strip of gravel."""
    x, span = s.kerb + s.rng.uniform(0.1, 0.8), (BEHIND, s.end)
    s.strip([s.kerb, x + s.c.vary(1)], -0.005, span, Finish(s.c.colour("888070", "786858"), 0.9, s.city.rough))
    if s.c.chance(0.35):
        s.strip([x, x + 0.2, x + 0.25, x + 0.45, x + 0.7], [0, 0.3, 0.85, 0.85, 0], span, s.concrete())
    elif s.c.chance(0.8):
        steel, y = s.paint("a8acb0", "909090"), np.array(s.spots(s.rng.uniform(2, 4)))
        s.strip([x + 0.07, x, x + 0.07, x, x + 0.07], [0.42, 0.5, 0.58, 0.66, 0.74], span, steel)
        with s.curved():
            s.model.box((x + 0.08, x + 0.18), (y, y + 0.1), (0, 0.72), steel)


def overhead(s: Street) -> None:
    """A bridge or a gantry of signs across the road."""
    reach, m = s.kerb + 2, s.model
    with s.at(0, s.rng.uniform(15, 90)):
        if s.c.chance(0.5):
            concrete, piers = s.concrete(), np.array([-reach - 15, -reach, reach, reach + 15])
            m.box((-80, 80), ([0.5, 0], [8.5, 9]), ([5, 5.9], [5.9, 6.9]), concrete)
            m.box((piers - 0.5, piers + 0.5), (1.5, 7.5), (0, 5), concrete)
        else:
            steel, x = s.paint(*METALS[:2]), s.lane_centres()[::2]
            m.post(np.array([-reach, reach]), 0, (0, 7), 0.18, steel)
            m.rod(stacked([-reach, reach], 0, [[6.0], [6.9]]), 0.1, steel)
            m.box((x - 2, x + 2), (-0.25, -0.15), (5.4, 7.8), s.pick(s.city.signs))


def traffic_light(s: Street, y: float) -> None:
    metal, reach = s.paint(*METALS), s.rng.choice([0.2, s.kerb * 0.7])
    height = 3.4 if reach < 1 else 6
    if s.claim(s.kerb + 0.4, y, 0.2):
        with s.at(s.kerb + 0.4, y):
            s.model.post(0, 0, (0, height), 0.08, metal)
            s.model.rod([(0, 0, height - 0.2), (-reach, 0, height - 0.1)], 0.06, metal)
            s.model.box((-reach - 0.17, 0.17 - reach), (-0.3, -0.08), (height - 1, height), s.paint("202020"))
            for drop, colour in ((0.2, "c02018"), (0.5, "c09018"), (0.8, "189858")):
                s.model.ball((-reach, -0.28, height - drop), 0.1, 0.1, s.paint(colour))


def _road_sign(s: Street) -> None:
    height = s.rng.uniform(2.3, 3)
    s.model.post(0, 0, (0, height), 0.035, s.paint(*METALS[:2]))
    if s.c.chance(0.35):
        half = s.c.vary(0.45)
        s.model.box((-half, half), (-0.07, -0.04), (height - 0.6, height + 0.2), s.pick(s.city.signs))
        return
    sides = int(s.rng.choice([3, 4, 14, 14]))
    for radius, y, face in ((0.38, -0.05, s.paint("b82020", "2050a8", "e0b820")), (0.25, -0.06, s.paint("e8e8e8"))):
        s.model.rod([(0, y, height - 0.1), (0, y - 0.002, height - 0.1)], np.array([radius, 0]), face, sides)


def _bin(s: Street) -> None:
    plastic = s.paint("303030", "305038", "686c70", "284878")
    s.model.box((-0.27, 0.27), (-0.3, 0.3), (0.1, 1.05), plastic)
    s.model.box((-0.3, 0.3), (-0.33, 0.33), (1.05, 1.12), s.pick([plastic, s.paint()]))


def _bench(s: Street) -> None:
    wood, slats, ends = s.paint("785838", "485848"), np.arange(3) * 0.14, np.array([-0.75, 0.7])
    s.model.box((slats - 0.2, slats - 0.09), (-0.9, 0.9), (0.52, 0.56), wood)
    s.model.box((0.22, 0.26), (-0.9, 0.9), (slats + 0.62, slats + 0.73), wood)
    s.model.box((-0.18, 0.25), (ends, ends + 0.05), (0, 0.52), s.paint(*METALS))


def _bollards(s: Street) -> None:
    s.model.post(-0.2, np.arange(4) * 1.4, (0, 1), s.c.vary(0.06), s.paint(*METALS))


def _poster(s: Street) -> None:
    s.model.box((-0.5, 0.5), (-0.08, 0.08), (0, 2.1), s.paint(*METALS))
    s.model.box((-0.44, 0.44), (-0.09, 0.09), (0.5, 2), s.city.mural)


def _bicycle(s: Street) -> None:
    turn, black = 0.33 * np.exp(1j * np.linspace(0, 2 * np.pi, 15)), s.paint("202020")
    rims = stacked(0, turn.real + np.array([[-0.52], [0.52]]), turn.imag + 0.35 + s.step)
    s.model.rod(np.stack([rims[:, :-1], rims[:, 1:]], 2), 0.022, black, 3)
    joints = stacked(0, [-0.52, -0.1, -0.25, 0.35, 0.52, 0.3], np.array([0.35, 0.3, 0.9, 0.85, 0.35, 1.05]) + s.step)
    s.model.rod(joints[[[0, 1], [0, 2], [1, 2], [1, 3], [2, 3], [4, 5]]], 0.02, s.paint(), 4)
    s.model.rod(joints[5] + [[-0.25, 0, 0], [0.25, 0, 0]], 0.018, black, 4)


CLUTTER: tuple[Callable[[Street], None], ...] = (_road_sign, _road_sign, _bin, _bicycle, _bench, _bollards, _poster)


def clutter(s: Street) -> None:
    """A highway has room only for signs, and a narrow pavement only for the first few things."""
    choices = CLUTTER if s.pavement > 2 else CLUTTER[: 4 if s.pavement else 1]
    for y in s.spots(s.c.vary(11 if s.pavement else 70), 1, end=90):
        x = s.kerb + (0.55 if s.pavement else 1.8)
        if s.claim(x, y, 0.7):
            with s.at(x, y):
                choices[s.rng.integers(len(choices))](s)


def street_trees(s: Street) -> None:
    x, height = s.kerb + min(0.9, s.pavement / 2), s.rng.uniform(5.5, 12)
    for y in s.spots(height * s.rng.uniform(0.9, 1.8), 0.2, end=110):
        if s.c.chance(0.85) and s.claim(x, y, 0.4):
            plants.tree(s, x, y, height * s.c.vary(1, 0.12), max(0.3, 3 / height))
