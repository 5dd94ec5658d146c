"""Whole buildings. Each has its front along x from 0, at y = 0, and goes back towards +y."""

from dataclasses import replace

import numpy as np

from .facades import REVEAL, Style, facade, glazing, random_style, shopfront
from .model import Finish, stacked
from .street import Street


def building(s: Street, width: float, storeys: int, distance: float, has_sides: bool = True) -> None:
    """A house, a block of flats or an office, by its height."""
    c, m = s.c, s.model
    is_modern = c.chance(0.35 if storeys > 3 else 0.1)
    style, depth, is_near = random_style(s, is_modern), s.rng.uniform(7, 11), distance < 55
    base = 0.0
    if c.chance(s.district.shops):
        base, storeys = s.rng.uniform(3.7, 4.4), max(1, storeys - 1)
        shopfront(s, style, width, base)
    elif c.chance(0.6):
        m.box((0, width), (-0.03, 0), (0, s.rng.uniform(0.3, 0.65)), style.trim.times(c.vary(0.45, 0.5)))
    facade(s, style, width, base, storeys, is_near, door=not base)
    top = _body(s, style, width, depth, base, storeys, is_near, has_sides)
    if is_modern or c.chance(0.45 if storeys > 3 else 0.1):
        eave = s.rng.uniform(0.05, 0.6)
        m.box((-0.05, width + 0.05), (-eave, depth), (top, top + s.rng.uniform(0.25, 0.6)), style.trim)
    else:
        _pitched_roof(s, style, width, depth, top)
    if c.chance(0.6):
        m.post(0.15, -0.1, (0, top), 0.05, s.paint("303030", "888888", "d0d0d0"))


def _body(
    s: Street, style: Style, width: float, depth: float, base: float, storeys: int, is_near: bool, has_sides: bool
) -> float:
    """All behind the front; returns the height of the eaves."""
    top, inset = base + storeys * style.storey, REVEAL * has_sides
    s.model.box((inset, width - inset), (REVEAL, depth), (0, top), style.wall)
    for origin, turn in ((depth * 1j, -90), (width + REVEAL * 1j, 90)) if has_sides else ():
        with s.model.at(origin, turn):
            if base:
                s.model.box((0, depth - REVEAL), (0, REVEAL), (0, base), style.wall)
            facade(s, replace(style, ornaments=style.ornaments - {"balconies"}), depth - REVEAL, base, storeys, is_near)
    return top


def _pitched_roof(s: Street, style: Style, width: float, depth: float, top: float) -> None:
    c, m = s.c, s.model
    slate = Finish(c.colour("505458", "404040", "706860"), 0.6, s.city.boards)
    roof, slope, eave = s.pick([slate, s.city.tiles.times(c.vary(0.9))]), s.rng.uniform(0.45, 1.1), c.vary(0.35)
    is_gabled = width < 11 and c.chance(0.3)  # the ridge runs away from the street
    length, span = (depth, width) if is_gabled else (width, depth)
    with m.at(width, 90) if is_gabled else m.at(0):
        ridge, ends, eaves = top + slope * span / 2, np.array([0, length]), np.array([-eave, span + eave])
        m.ruled((stacked(ends, 0, top), stacked(ends, span, top)), (stacked(ends, span / 2, ridge),) * 2, style.wall)
        lower = tuple(stacked(x, eaves, top - slope * eave + 0.12) for x in (-0.2, length + 0.2))
        m.ruled((lower[0], lower[1]), ((-0.2, span / 2, ridge + 0.12), (length + 0.2, span / 2, ridge + 0.12)), roof)
        gutter = top - slope * eave
        m.box((-0.2, length + 0.2), (eaves - 0.06, eaves + 0.06), (gutter, gutter + 0.14), style.frame)
        x = s.rng.uniform(0.5, length - 1)
        m.box((x, x + 0.7), (span * 0.4, span * 0.4 + 0.6), (top, ridge + 0.8), s.city.walls[0])
    if not is_gabled and slope > 0.65 and c.chance(0.6):
        left, low = np.arange(1, width - 2, s.rng.uniform(2.5, 4)), top + slope * 0.6 + 0.1
        with m.at(0.5j):
            m.box((left, left + 1.3), (REVEAL, depth / 2 - 0.5), (low - 0.3, low + 1.3), s.pick([slate, style.wall]))
            m.box((left - 0.12, left + 1.42), (0, depth / 2 - 0.5), (low + 1.3, low + 1.4), slate)
            glazing(s, (left + 0.15, left + 1.15), (low + 0.2, low + 1.2), style.frame)


def hall(s: Street, width: float, storeys: int, distance: float) -> None:
    """A civic building in stone, behind steps and a portico of columns or arches."""
    c, m = s.c, s.model
    stone = s.pick([s.city.walls[1], s.concrete()]).times(c.vary(1.15, 0.15))
    style = replace(random_style(s, False), wall=stone, trim=stone.times(c.vary(0.9)), storey=s.rng.uniform(4, 5))
    style.ornaments = {"sills", "lintels", "bands", "pilasters"}
    steps, porch = np.arange(s.rng.integers(3, 9)), 2.5
    base = 0.16 * len(steps) + s.step
    m.box((steps * 0.01, width - steps * 0.01), (steps * 0.32, 16), (0, s.step + 0.16 * (steps + 1)), s.concrete())
    with m.at((0.32 * len(steps) + porch + 0.6) * 1j):
        facade(s, style, width, base, storeys, distance < 55, door=True)
        top = _body(s, style, width, 10, base, storeys, distance < 55, has_sides=True)
        tiers = np.arange(3) * 0.25
        m.box((-tiers - 0.1, width + tiers + 0.1), (-tiers - 0.2, 10), (top + tiers, top + tiers + 0.25), style.trim)
        x = width * (0.5 + s.rng.uniform(0.25, 0.45) * np.linspace(-1, 1, 2 * s.rng.integers(2, 5)))
        beam, radius = base + style.storey * s.rng.integers(1, min(storeys, 2) + 1) + 0.5, c.vary(0.35, 0.15)
        rise = (x[1] - x[0]) / 2 - radius if c.chance(0.5) else 0
        spring = max(beam - rise - 0.1, base + 2)
        m.post(x, -porch, (base, spring), radius, style.trim.times(c.vary(0.8, 0.4)), 12)
        for z in (base, spring - 0.3):
            m.box(
                (x - radius - 0.1, x + radius + 0.1), (-porch - radius - 0.1, radius + 0.1 - porch), (z, z + 0.3), stone
            )
        beam, faces = spring + rise + 0.1, (-porch - radius, radius - porch)
        m.box((x - radius, x + radius), faces, (spring, beam), stone)
        if rise:
            arch = ((x[1:] + x[:-1])[:, None] / 2 + 1j * spring + rise * np.exp(1j * np.linspace(0, np.pi, 13)))[
                :, None
            ]
            m.add(stacked(arch.real, np.array(faces)[:, None], arch.imag), style.trim)
            m.add(stacked(arch.real, faces[0], np.where([[True], [False]], arch.imag, beam)), stone)
        ends = (x[0] - 0.6 - tiers, x[-1] + 0.6 + tiers)
        m.box(ends, (faces[0] - tiers - 0.05, 0), (beam + tiers * 1.6, beam + tiers * 1.6 + 0.4), style.trim)
        if c.chance(0.6):
            foot, peak = beam + 1.2, (width / 2, faces[0], beam + 1.2 + (x[-1] - x[0]) * 0.18)
            m.ruled(((x[0] - 1, faces[0], foot), (x[-1] + 1, faces[0], foot)), (peak, peak), stone)
            m.rod([[(end, faces[0], foot), peak] for end in (x[0] - 1, x[-1] + 1)], 0.25, style.trim, 4)


def garage(s: Street, width: float) -> None:
    style, height = random_style(s, False), s.rng.uniform(2.4, 2.9)
    s.model.box((0, width), (0.25, 6), (0, height), style.wall)
    s.model.box(([0, width - 0.35], [0.35, width]), (0, 0.25), (0, height), style.wall)
    s.model.box((-0.2, width + 0.2), (-0.3, 6.2), (height, height + 0.25), style.trim)
    slats = np.arange(0, height - 0.6, 0.3)
    s.model.box((0.35, width - 0.35), (0.18, 0.25), (slats, slats + 0.28), s.pick([style.accent, style.frame]))
