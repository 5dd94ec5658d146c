"""Stone: a fractured, layered rock face."""

from ..fields import Canvas, shade
from ..material import Material


def make(c: Canvas) -> Material:
    height = c.noise(4, 0.62) * c.vary(0.008)
    for across in (c.count(3), c.count(8), c.count(20)):
        facets = c.cells(across, round(across * c.vary(1.8)), wobble=0.08)
        height += (facets.tilt(0.2) + facets.each() * facets.size * 0.04) * c.vary(0.8)
    strata = c.noise(c.vary(15), 0.8, 8).T
    albedo = shade(c.mottled(c.colour("988878", "808080", "b08860", "686460"), 0.2), strata * c.vary(0.1))
    return Material(albedo, height + strata * c.vary(0.001))
