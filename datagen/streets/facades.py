"""A wall with real openings. It runs along x from 0, at y = 0, and the street is towards -y."""

from dataclasses import dataclass

import numpy as np

from ..mesh import Array
from .model import Finish, Span, stacked
from .street import Street

REVEAL = 0.16  # how far glass and doors lie behind the face of the wall
ORNAMENTS = {"sills": 0.7, "lintels": 0.35, "bands": 0.4, "shutters": 0.15, "pilasters": 0.15, "balconies": 0.25}


@dataclass
class Style:
    """What all the walls of one building share."""

    wall: Finish
    trim: Finish
    frame: Finish
    accent: Finish  # doors and shutters
    storey: float  # height
    bay: float  # width
    opening: float  # a window's share of its bay
    sill: float  # where windows start and stop, as shares of the storey
    head: float
    ornaments: set[str]


def random_style(s: Street, is_modern: bool) -> Style:
    c, rng = s.c, s.rng
    painted = Finish(c.colour(*s.city.paints, spread=0.15), 0.85, s.city.plaster)
    wall = painted if c.chance(0.55) else s.pick(s.city.walls).times(c.vary(1, 0.2))
    pale = Finish(c.colour("e0dcd4", "c8c0b0", "a8a8a8", spread=0.1), 0.8, s.city.plaster)
    return Style(
        wall=s.city.mural if c.chance(0.015) else wall,
        trim=pale if c.chance(0.65) else wall.times(c.vary(0.7)),
        frame=s.paint("e8e8e4", "e8e8e4", "303030", "584030", "405040"),
        accent=s.paint("304838", "583828", "283850", "702820", "303030", "c8c8c0"),
        storey=rng.uniform(2.8, 3.6),
        bay=rng.uniform(1.9, 3.2),
        opening=rng.uniform(0.7, 0.96) if is_modern else rng.uniform(0.35, 0.58),
        sill=rng.uniform(0.08, 0.35) if is_modern else rng.uniform(0.24, 0.34),
        head=rng.uniform(0.76, 0.9),
        ornaments={
            name for name, odds in ORNAMENTS.items() if c.chance(odds) and (name == "balconies" or not is_modern)
        },
    )


def facade(s: Street, style: Style, width: float, base: float, storeys: int, is_near: bool, door: bool = False) -> None:
    """Storeys of windows from `base` up: upright piers, and level bands a little behind them."""
    m, ornaments, bays = s.model, style.ornaments, max(1, round(width / style.bay))
    bay, top = width / bays, base + storeys * style.storey
    middle, floor = (np.arange(bays) + 0.5) * bay, base + np.arange(storeys)[:, None] * style.storey
    left, right = middle - bay * style.opening / 2, middle + bay * style.opening / 2
    low, high = floor + style.sill * style.storey + 0 * middle, floor + style.head * style.storey
    m.box((np.append(0, right), np.append(left, width)), (0, REVEAL), (base, top), style.wall)
    if door:
        n = s.rng.integers(bays)
        low[0, n] = base + 0.25
        m.panel((left[n], right[n]), REVEAL - 0.07, (base, min(base + 2.3, high[0, 0])), style.accent)
        m.box((left[n] - 0.1, right[n] + 0.1), (-0.4, 0), (base, base + 0.26), s.concrete())
    m.box((left, right), (0.004, REVEAL), (np.vstack([[base], high]), np.vstack([low, np.full(bays, top)])), style.wall)
    glazing(s, (left, right), (low, high), style.frame if is_near else None)
    if "bands" in ornaments:
        m.box((-0.03, width + 0.03), (-0.09, 0), (floor + style.storey - 0.2, floor + style.storey - 0.01), style.trim)
    if "pilasters" in ornaments:
        m.box((middle - bay / 2 - 0.01, middle - bay / 2 + 0.3), (-0.14, 0), (base, top - 0.02), style.trim)
    if "shutters" in ornaments:
        for edge in (left - 0.42, right + 0.02):
            m.box((edge, edge + 0.4), (-0.05, 0), (low, high), style.accent)
    if "sills" in ornaments and is_near:
        m.box((left - 0.08, right + 0.08), (-0.1, 0.1), (low - 0.08, low + 0.01), style.trim)
    if "lintels" in ornaments and is_near:
        m.box((left - 0.12, right + 0.12), (-0.12, 0), (high + 0.03, high + 0.22), style.trim)
    if "balconies" in ornaments:
        every = slice(s.rng.integers(2), None, s.rng.integers(1, 4))
        _balconies(s, style, middle[every], bay * 0.45, floor[floor[:, 0] > 2.5], is_near)


def glazing(s: Street, x: Span, z: Span, frame: Finish | None) -> None:
    """Dark, glossy panes, some with a pale blind drawn part of the way down."""
    left, right, low, high = np.broadcast_arrays(*x, *z)
    shape = (*left.shape, 1, 1, 1)
    glass = s.c.colour("282c30", "303c48", "202020", "405058", spread=0.4) * np.exp(s.rng.normal(0, 0.4, shape))
    s.model.panel((left, right), REVEAL - 0.01, (low, high), Finish(glass, 0.12))
    drawn = s.rng.random(left.shape) < s.rng.uniform(0, 0.5)
    hem = high - (high - low) * s.rng.uniform(0.2, 1, left.shape)
    blind = s.paint("b0b0a8", "989080", "788088", roughness=0.15)
    s.model.panel((left[drawn], right[drawn]), REVEAL - 0.015, (hem[drawn], high[drawn]), blind)
    if frame:
        uprights = np.stack([left + 0.03, (left + right) / 2, right - 0.03])
        rails = np.stack([low + 0.03, low + (high - low) * 0.7, high - 0.03])
        s.model.panel((uprights - 0.04, uprights + 0.04), REVEAL - 0.05, (low, high), frame)
        s.model.panel((left, right), REVEAL - 0.045, (rails - 0.035, rails + 0.035), frame)


def _balconies(s: Street, style: Style, middle: Array, half: float, floor: Array, is_near: bool) -> None:
    depth, left, right = s.rng.uniform(0.5, 1.3), middle - half, middle + half
    s.model.box((left, right), (-depth, 0), (floor + 0.02, floor + 0.18), style.trim)
    if is_near and s.c.chance(0.6):
        iron, bars = s.paint("282828", "485048"), left + np.arange(0, 2 * half, 0.14)[:, None, None]
        s.model.panel((bars, bars + 0.03), -depth, (floor + 0.18, floor + 1.1), iron)
        s.model.box((left, right), (-depth - 0.02, 0.03 - depth), (floor + 1.1, floor + 1.15), iron)
    else:
        s.model.box(
            (left, right), (-depth, 0.08 - depth), (floor + 0.18, floor + 1.1), s.pick([style.trim, style.accent])
        )


def shopfront(s: Street, style: Style, width: float, height: float) -> None:
    """Large panes under a sign, often with an awning, a poster or a hanging sign."""
    c, m = s.c, s.model
    edges = np.linspace(0.2, width - 0.2, max(1, round(width / 3.2)) + 1)
    front = s.pick([style.wall, style.trim, style.accent])
    m.box((edges - 0.2, edges + 0.2), (-0.02, REVEAL), (0, height), front)
    m.box((0.01, width - 0.01), (0, REVEAL), ([0, height - 1], [0.55, height]), front)
    glazing(s, (edges[:-1] + 0.2, edges[1:] - 0.2), (0.55, height - 1), style.frame)
    start, stop = width * s.rng.uniform(0.03, 0.3), width * s.rng.uniform(0.7, 0.97)
    m.box((start, stop), (-0.14, 0), (height - 0.9, height - 0.15), s.pick(s.city.signs))
    if c.chance(0.4):
        stripes = np.arange(start, stop, 0.3)
        colours = np.array([c.any_colour(), c.colour("e0e0d8")])[np.arange(len(stripes)) % 2 * c.chance(0.4)]
        reach = s.rng.uniform(0.9, 1.8)
        section = stacked(np.array([0, 0.3]), [[0.0], [-reach], [-reach]], height - np.array([[0.9], [1.4], [1.6]]))
        m.add(section + stacked(stripes, 0, 0)[:, None, None], Finish(colours[:, None, None]))
    if c.chance(0.5):
        x = s.rng.choice(edges[:-1]) + 0.4
        m.panel((x, x + 1.1), REVEAL - 0.06, (0.8, 2.3), s.city.mural)
    if c.chance(0.4):
        m.box((start, start + 0.1), (-1, -0.15), (height + 0.1, height + c.vary(1.1)), s.pick(s.city.signs))
