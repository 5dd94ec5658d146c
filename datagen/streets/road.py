"""The ground: the carriageway with its wear and markings, the pavements, and the land out to the horizon."""

from dataclasses import replace

import numpy as np

from ..materials.fields import mix, sample, shade, step
from ..mesh import Array
from .model import Finish, stacked
from .plants import grass
from .street import BEHIND, Street

PAINTED = 0.006  # height of markings; repairs lie below them, each at its own, since Cycles turns twin faces black


def carriageway(s: Street) -> None:
    c = s.c
    is_asphalt = c.chance(s.district.asphalt)
    tar = Finish(c.colour("787878", "888888", "606266", "98948c", "b0a89c", spread=0.15), c.vary(0.7, 0.1), s.city.grit)
    surface = tar if is_asphalt else s.city.pavings[0]
    along = 5 * np.sinh(np.linspace(np.arcsinh(BEHIND / 5), np.arcsinh(s.end / 5), 260))  # finest near the camera
    x, y = np.meshgrid(np.linspace(-s.kerb, s.kerb, 90), along)
    with s.curved():
        s.model.add(stacked(x, y, 0), surface.times(_wear(s, x, y)))
        if s.crossing:
            s.model.mat((-60, 60), s.crossing, -0.002, surface)
        _repairs(s, surface, is_asphalt)
    if is_asphalt and (s.lanes > 1 or c.chance(0.3)):
        _markings(s)


def _wear(s: Street, x: Array, y: Array) -> Array:
    """Blotches, wheel tracks, drips and damp: dark things on the road that are not shadows."""
    c = s.c
    blotches = sample(c.noise(10, 0.8), x / 30, y / 45) * c.vary(0.06, 0.5)
    streaks = sample(c.noise(30, 0.8, 5), x / 16, y / 90) * c.vary(0.05, 0.5)
    tracks = np.cos((x + s.edge) / s.lane * 4 * np.pi) * s.rng.normal(0.02, 0.05)
    damp = sample(c.patches(14, c.vary(0.04, 0.8), 0.15), x / 25, y / 40) * c.vary(0.4) * c.chance(0.4)
    gutter = step(s.kerb - 0.7, s.kerb, np.abs(x)) * s.rng.normal(0.15, 0.15)
    return shade(np.ones(3), blotches + streaks + tracks - damp - gutter)


def _repairs(s: Street, surface: Finish, is_asphalt: bool) -> None:
    c, rng = s.c, s.rng
    for number in range(rng.integers(7 if is_asphalt else 2)):
        x, y, length = np.sort(rng.uniform(-s.kerb, s.kerb, 2)), rng.uniform(0, 40), c.vary(4, 1)
        ends = np.linspace(y, y + length, 8)[:, None]
        s.model.add(stacked(x, ends, 0.001 + number * 0.0004), surface.times(np.exp(rng.normal(-0.2, 0.3))))
    for _ in range(rng.integers(8) * is_asphalt):  # cracks, sealed with tar
        heading = rng.choice([1, 1j, 1j]) * np.exp(1j * rng.normal(0, 0.35, (30, 1)))
        crack = rng.uniform(-s.edge, s.edge) + 1j * rng.uniform(0, 25) + np.cumsum(heading, 0) * 0.25
        crack = crack + heading * 1j * c.vary(0.02) * np.array([-1, 1])
        s.model.add(
            stacked(crack.real.clip(-s.kerb, s.kerb), crack.imag, rng.uniform(0.004, 0.005)), surface.times(0.4)
        )
    for y in s.spots(25, 1, end=50) if s.pavement else []:
        cover = np.array([[0.01], [0.35]]) * np.exp(1j * np.linspace(0, 2 * np.pi, 15)) + rng.uniform(-s.edge, s.edge)
        s.model.add(stacked(cover.real, cover.imag + y, 0.009), s.paint("484440", "584840", roughness=0.6))


def _markings(s: Street) -> None:
    c, rng = s.c, s.rng
    white = Finish(c.colour("e0e0dc", spread=0.1), 0.65, s.city.grit)
    centre = replace(white, colour=s.city.centre_line)
    half, period = rng.uniform(0.05, 0.1), rng.uniform(5, 13)
    dashes, dash = np.array(s.spots(period)), period * rng.uniform(0.25, 0.55)
    for line in range(s.lanes + 1):
        x, is_middle = line * s.lane - s.edge, line == s.lanes // 2 and bool(s.pavement)
        if line in (0, s.lanes):
            offsets = [0.0] if not s.pavement or c.chance(0.5) else []
        else:
            offsets = [-0.15, 0.15] if is_middle and c.chance(0.35) else []
            if not offsets:
                with s.curved():
                    s.model.mat((x - half, x + half), (dashes, dashes + dash), PAINTED, centre if is_middle else white)
        for offset in offsets:
            for block in s.blocks:
                finish = centre if is_middle or line == 0 else white
                s.strip([x + offset - half, x + offset + half], PAINTED, block, finish)
    with s.curved():
        if s.pavement and (s.crossing or c.chance(0.2)):
            y, bars = s.crossing[0] - 4 if s.crossing else rng.uniform(3, 25), np.arange(-s.kerb + 0.3, s.kerb - 0.6)
            s.model.mat((bars, bars + 0.5), (y, y + 3), PAINTED + 0.001, white)
            s.model.mat((0, s.edge * s.city.drives_on), (y - 1.9, y - 1.5), PAINTED + 0.001, white)
        if c.chance(0.3):
            arrow = stacked(np.outer([0.08, 0.08, 0.35, 0], [-1, 1]), [[0.0], [2.5], [2.5], [4.0]], PAINTED)
            s.model.add(arrow + stacked(s.lane_centres(), rng.uniform(4, 25), 0.002)[:, None, None], white)
    if s.pavement and c.chance(0.15):  # a cycle lane
        s.strip(
            [s.edge - 1.3, s.edge - 0.15], 0.0055, (BEHIND, s.end), replace(white, colour=c.colour("985048", "508060"))
        )


def pavement(s: Street) -> None:
    """One side's kerb and footway."""
    kerb, paving = s.concrete(), s.pick([*s.city.pavings, replace(s.concrete().times(0.7), texture=s.city.grit)])
    for block in s.blocks:
        s.strip([s.kerb, s.kerb, s.kerb + 0.2], [0, s.step, s.step], block, kerb)
        s.strip([s.kerb + 0.2, s.kerb + s.pavement + 1], s.step, block, paving)
        with s.curved():
            s.model.panel((s.kerb, s.kerb + s.pavement + 1), np.array(block), (0, s.step), kerb)


def land(s: Street) -> None:
    """Level near the street, and often hills far off, blue with distance."""
    c = s.c
    plan = np.geomspace(1, 3000, 70)[:, None] * np.exp(1j * np.linspace(0, 2 * np.pi, 200))
    plan[0] = 0
    x, y, far = plan.real, plan.imag, step(400, 1800, np.abs(plan))
    hills = far * np.maximum(sample(c.noise(7, 0.45), x / 6000, y / 6000) + 1, 0) * s.rng.choice([0, 30, 80])
    turf = grass(s)
    colour = mix(turf.colour, c.colour("887858", "706050"), sample(c.patches(9, 0.3, 0.4), x / 90, y / 90))
    colour = mix(colour, c.colour("384828"), sample(c.patches(40, 0.5), x / 4000, y / 4000) * (far > 0))
    s.model.add(stacked(x, y, hills - 0.01), replace(turf, colour=mix(colour, c.colour("607488"), far * 0.8)))
