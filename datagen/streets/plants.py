"""Trees, shrubs and hedges, leaf by leaf. Far ones have fewer, larger leaves."""

import numpy as np

from ..mesh import Array
from .model import Finish, stacked
from .street import Street

LEAVES = {
    "summer": ("587434", "466030", "688438", "3c5430"),
    "dry": ("687040", "586038", "788048", "486030"),
    "autumn": ("a88030", "985028", "788038", "587434"),
    "winter": ("485838", "686040"),
}
DIAMOND = np.array([[-0.7, 0.45j], [-0.45j, 0.7]])[..., None]


def grass(s: Street) -> Finish:
    choices = ("607838", "6c8040", "587040") if s.city.season == "summer" else ("988858", "788048", "807850")
    return Finish(s.c.colour(*choices), 0.95, s.city.rough)


def tree(s: Street, x: float, y: float, height: float, trunk: float = 0.3) -> None:
    """`trunk` is the share of the height below the crown."""
    c, rng, distance = s.c, s.rng, s.distance(x, y)
    is_conifer = trunk < 0.25 and c.chance(0.2)
    count, radius = 70 if distance < 50 else 30, height * c.vary(0.22 if is_conifer else 0.32, 0.2)
    up = rng.random(count) ** (1.5 if is_conifer else 1)
    reach = 1 - up if is_conifer else np.sqrt(1 - (1.8 * up - 0.8) ** 2)
    around = np.exp(2j * np.pi * rng.random(count))
    lobes = 1 + 0.25 * (around**3 * np.exp(1j * (rng.uniform(0, 7) + 5 * up))).real
    plan = around * reach * radius * rng.random(count) ** 0.35 * lobes
    tips = stacked(plan.real, plan.imag, height * (trunk + (1 - trunk) * up))
    forks = stacked(0, 0, height * trunk * 0.8 + (tips[:, 2] - height * trunk) * 0.35)
    elbows = (forks + tips) / 2 + rng.normal(0, radius * 0.07, (count, 3))
    bark, girth = Finish(c.colour("585048", "484038", "888070"), 0.9, s.city.rough), height * c.vary(0.018, 0.2)
    with s.at(x, y):
        lean = rng.normal(0, girth / 3, (2, 4))
        stem = stacked(lean[0], lean[1], height * np.array([0, 0.05, trunk, 0.75]))
        s.model.rod(stem, girth * np.array([1.4, 1, 0.8, 0.2]), bark, 7)
        s.model.rod(np.stack([forks, elbows, tips], 1), girth * np.array([0.3, 0.18, 0.06]), bark, 3)
        if s.city.season == "winter" and not is_conifer:
            starts = np.repeat(np.concatenate([elbows, tips]), 5, 0)
            ends = starts + rng.normal([0, 0, radius * 0.15], radius * 0.18, starts.shape)
            s.model.rod(np.stack([starts, ends], 1), np.array([1, 0.4]) * max(0.018, distance / 2000), bark, 3)
        else:
            colour = c.colour("304830", "385040") if is_conifer else _green(s)
            _foliage(s, tips, radius * c.vary(0.13, 0.2), height * radius * c.vary(3.2), distance, colour)


def shrub(s: Street, x: float, y: float, radius: float, height: float) -> None:
    clumps = s.rng.standard_normal((24, 3))
    clumps = clumps / np.linalg.norm(clumps, axis=1, keepdims=True) * [radius, radius, height / 2] * 0.75
    with s.at(x, y):
        clumps[:, 2] += height / 2
        _foliage(s, clumps, min(radius, height) * 0.2, 11 * radius * height, s.distance(x, y), _green(s), 0.08)


def hedge(s: Street, x: float, span: tuple[float, float], height: float) -> None:
    length, middle, colour = span[1] - span[0], sum(span) / 2, _green(s)
    clumps = s.rng.uniform([-0.1, -length / 2, 0], [0.6, length / 2, height], (int(length * 60) + 1, 3))
    with s.at(x, middle):
        s.model.box((0.05, 0.5), (-length / 2, length / 2), (0, height - 0.15), Finish(colour, 0.9, s.city.rough))
        _foliage(s, clumps, 0.06, 5 * length * height, s.distance(x, middle), colour, 0.09)


def _green(s: Street) -> Array:
    return s.c.colour(*LEAVES[s.city.season], spread=0.2)


def _foliage(
    s: Street, clumps: Array, spread: float, area: float, distance: float, colour: Array, smallest: float = 0.16
) -> None:
    """Scatter `area` square metres of leaves about the clumps."""
    rng, size = s.rng, max(smallest, distance * 0.009)
    count = int(area / (0.63 * size**2)) + 20
    if count > 9000:
        size, count = size * np.sqrt(count / 9000), 9000
    clump = rng.integers(len(clumps), size=count)
    centres = clumps[clump] + rng.normal(0, spread, (count, 3)).clip(-1.7 * spread, 1.7 * spread) * [1, 1, 0.7]
    axes = rng.standard_normal((2, count, 1, 1, 3)) * [1, 1, 0.7]
    axes[1] = np.cross(axes[0], np.cross(axes[0], axes[1]))
    axes *= size / np.linalg.norm(axes, axis=-1, keepdims=True)
    tints = np.exp(rng.normal(0, 0.12, len(clumps))[clump, None] + rng.normal(0, 0.12, (count, 1)) * [1.4, 1, 0.8])
    leaves = centres[:, None, None] + DIAMOND.real * axes[0] + DIAMOND.imag * axes[1]
    s.model.add(leaves, Finish((colour * tints)[:, None, None], 0.6))
