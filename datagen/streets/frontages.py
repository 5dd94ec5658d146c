"""What lines one side of a street, behind the pavement."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from . import plants
from .buildings import building, garage, hall
from .model import Finish
from .street import Street


def _plots(s: Street, usual: float) -> Iterator[tuple[float, float, bool]]:
    """Each plot's start and stop, and whether it is on a corner."""
    for start, stop in s.blocks:
        widths = s.rng.uniform(0.7, 1.3, max(1, round((stop - start) / usual)))
        edges = (start + np.append(0, np.cumsum(widths)) / widths.sum() * (stop - start)).tolist()
        for number in range(len(widths)):
            yield edges[number], edges[number + 1], number in (0, len(widths) - 1)


def _storeys(s: Street) -> int:
    return int(s.rng.integers(*s.district.storeys, endpoint=True))


def terrace(s: Street) -> None:
    """Buildings wall to wall, now and then with plants at their feet."""
    usual, planted = _storeys(s), s.rng.choice([0, 0.8]) * (s.district.shops < 0.6)
    for start, stop, is_corner in _plots(s, 7 + 1.8 * usual):
        x, middle, width = s.kerb + s.pavement + s.rng.uniform(0, 0.6), (start + stop) / 2, stop - start
        with s.at(x, middle, -90), s.model.at(-width / 2):
            building(s, width, usual if s.c.chance(0.6) else _storeys(s), s.distance(x, middle), is_corner)
        for y in s.rng.uniform(start, stop, s.rng.poisson(planted * 2)).tolist():
            if s.claim(x - 0.3, y, 0.4):
                plants.shrub(s, x - 0.3, y, s.c.vary(0.45), s.c.vary(1.3, 0.4))


def halls(s: Street) -> None:
    for start, stop, _ in _plots(s, 28):
        x, middle = s.kerb + s.pavement, (start + stop) / 2
        with s.at(x, middle, -90), s.model.at((start - stop) / 2):
            hall(s, stop - start - 1, _storeys(s) // 2 + 1, s.distance(x, middle))


def gardens(s: Street) -> None:
    """Detached houses behind fences, walls and hedges, with drives and garages."""
    c, line = s.c, s.kerb + s.pavement
    for start, stop, _ in _plots(s, 19):
        x, gate = line + s.rng.uniform(2.5, 8), start + 3.8
        with s.at(x, stop - 1.5, -90):
            building(s, max(5, stop - gate - 3), _storeys(s), s.distance(x, stop - 6))
        s.strip([line, x], s.step + 0.005, (start + 0.3, gate), s.pick(s.city.pavings))
        if c.chance(0.6):
            with s.at(s.rng.uniform(line + 0.5, x), gate, -90):
                garage(s, 3.5)
        _boundary(s, line + 0.1, (gate, stop))
        for y in s.rng.uniform(gate, stop, s.rng.integers(4)).tolist():
            plants.shrub(s, line + s.rng.uniform(1.3, 2.5), y, c.vary(1), c.vary(2))
        for behind in (s.rng.uniform(1.5, 3), s.rng.uniform(12, 22)):
            if c.chance(0.6):
                plants.tree(s, line + behind, s.rng.uniform(start, stop), c.vary(8), 0.22)


def _boundary(s: Street, x: float, span: tuple[float, float]) -> None:
    kind, height = s.rng.choice(["hedge", "wall", "boards", "pickets", "none"]), s.rng.uniform(0.9, 2)
    wood = s.paint("785838", "584030", "908878", "e0e0d8", roughness=0.8)
    if kind == "hedge":
        plants.hedge(s, x, span, height)
    elif kind == "wall":
        wall = s.pick([*s.city.walls, s.concrete(), s.city.mural])
        s.strip([x, x, x + 0.3, x + 0.3], [0, height, height, 0], span, wall)
        with s.curved():
            s.model.box((x - 0.05, x + 0.35), (np.array(span) - 0.2, np.array(span) + 0.2), (0, height + 0.15), wall)
    elif kind == "boards":
        s.strip([x, x], [0, height], span, replace(wood, texture=s.city.boards))
    elif kind == "pickets":
        y = np.arange(*span, 0.16)
        s.strip([x + 0.035, x + 0.035], [height * 0.6, height * 0.6 + 0.08], span, wood)
        with s.curved():
            s.model.box((x, x + 0.03), (y, y + s.rng.uniform(0.03, 0.1)), (0, height * 0.8), wood)


def woods(s: Street) -> None:
    line, height = s.kerb + s.pavement + s.rng.uniform(2, 6), s.rng.uniform(8, 17)
    for behind in (0, 9):
        for y in s.spots(height * s.rng.uniform(0.5, 1), 1):
            plants.tree(s, line + behind + s.rng.uniform(0, 5), y, height * s.c.vary(1, 0.25), s.rng.uniform(0.1, 0.3))
    for y in s.spots(s.c.vary(6), 1, end=140):
        plants.shrub(s, line + s.rng.uniform(1, 3), y, s.c.vary(1.9, 0.2), s.c.vary(2.8))


def fields(s: Street) -> None:
    line = s.kerb + s.rng.uniform(4, 9)
    crop = Finish(s.c.colour("b0a060", "688040", "786048"), 0.95, s.city.rough)
    s.strip([line, line + s.c.vary(50)], 0, (s.rng.uniform(-30, 30), s.end), crop)
    for y in s.spots(16, 1):
        plants.tree(s, line + s.rng.exponential(30), y, s.c.vary(9), 0.15)


def far_end(s: Street) -> None:
    """Buildings or trees that close the view."""
    is_built = bool(s.pavement) and s.c.chance(0.75)
    for x in np.arange(-63.0, 60, 14).tolist():
        if is_built:
            with s.at(x, s.end + s.rng.uniform(0, 1)):
                building(s, 14, _storeys(s) + 1, s.end, has_sides=False)
        else:
            for _ in range(2):
                plants.tree(s, 2 * x + s.rng.uniform(0, 28), s.end + s.rng.uniform(3, 25), s.c.vary(14), 0.1)


FRONTAGES: dict[str, Callable[[Street], None]] = {f.__name__: f for f in (terrace, halls, gardens, woods, fields)}
