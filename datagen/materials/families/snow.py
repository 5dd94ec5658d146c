"""Ground: wind-blown snow, with earth showing through."""

from ..fields import Canvas, mix, step
from ..material import Material


def make(c: Canvas) -> Material:
    depth = c.noise(c.vary(5), 0.45, c.vary(1.5))
    cover = step(-1.7, -1.4, depth + 0.3 * c.noise(40, 0.8) + c.rng.normal(0.3, 0.6))
    albedo = mix(c.mottled(c.colour("504030", "606040"), 0.3, 0.3), c.colour("e0e4e8", spread=0.05), cover)
    return Material(albedo, depth * c.vary(0.009) + 0.0003 * c.noise(120), 0.6)
