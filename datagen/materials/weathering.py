"""What time and people leave on a surface. These darken the albedo, so a de-lighter must keep them."""

from dataclasses import replace

import numpy as np

from . import art
from .fields import Canvas, blur, mix, shade, step
from .material import Material


def paint(c: Canvas, m: Material) -> Material:
    cover = art.mark(c) * c.patches(3, c.vary(0.5), 0.02, 0.1) * c.patches(40, c.vary(1.0, 0.1))
    return replace(m, albedo=mix(m.albedo, art.ink(c), cover), roughness=m.roughness * (1 - 0.3 * cover))


def stains(c: Canvas, m: Material) -> Material:
    streaks = step(0.2, 2.2, c.noise(c.vary(10, 0.5), 0.9, c.rng.choice([1, 6])))
    return replace(m, albedo=mix(m.albedo, m.albedo * c.colour("988878", "808080", "b08858"), streaks))


def moss(c: Canvas, m: Material) -> Material:
    """Grows in the hollows first."""
    hollow = blur(m.height, 0.02) - m.height
    cover = step(0.7, 1.3, 0.3 * hollow / (hollow.std() + 0.001) + c.noise(c.vary(4), 0.75))
    albedo = mix(m.albedo, c.mottled(c.colour("4a5424", "38421e", "6a6a30"), 0.3, 0.3), cover)
    return replace(m, albedo=albedo, height=m.height + cover * (0.002 + 0.0005 * c.noise(120)))


def wet(c: Canvas, m: Material) -> Material:
    cover = c.patches(c.vary(4), c.vary(0.25), 0.12, 0.8)
    return replace(m, albedo=shade(m.albedo, -c.vary(0.6) * cover), roughness=m.roughness * (1 - 0.6 * cover))


def weathered(c: Canvas, material: Material) -> Material:
    for effect, probability in ((paint, 0.2), (stains, 0.2), (moss, 0.12), (wet, 0.08)):
        if c.chance(probability):
            material = effect(c, material)
    return replace(material, albedo=np.clip(material.albedo, 0.004, 0.9))
