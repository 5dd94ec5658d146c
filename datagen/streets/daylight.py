"""A sky to be seen as well as lit by, and suns through the day under it."""

from dataclasses import dataclass

import numpy as np

from ..lighting import Sun, exposed, on_level_card
from ..materials.fields import Canvas, mix, sample, shade, step
from ..mesh import Array

WEATHERS = {"clear": 0.35, "clouds": 0.4, "hazy": 0.15, "overcast": 0.1}
ROWS = 256  # from the horizon to the zenith


@dataclass
class Daylight:
    weather: str
    sky: Array  # exposed on a level card
    suns: list[Sun]
    shares: list[Array]  # each sun's RGB share of the light on a level card; the sky gives the rest


def daylight(c: Canvas, suns: int) -> Daylight:
    weather = str(c.rng.choice(list(WEATHERS), p=list(WEATHERS.values())))
    sky = _sky(c, weather)
    ambient = on_level_card(sky) * c.vary(2.5 if weather == "overcast" else 0.22, 0.2)
    width = {"hazy": c.vary(3), "overcast": 25}.get(weather, 0.53)
    chosen = [Sun(c.rng.triangular(10, 42, 75), c.rng.uniform(0, 360), width) for _ in range(suns)]
    # A low sun comes through more air, which takes most from the blue.
    air = c.vary(0.07) * np.array([0.6, 1, 1.6])
    direct = [sun.direction[2] * np.exp(-air / sun.direction[2]) for sun in chosen]
    return Daylight(weather, exposed(sky), chosen, [light / (light + ambient) for light in direct])


def _sky(c: Canvas, weather: str) -> Array:
    elevation = (np.arange(ROWS)[:, None] + 0.5) / ROWS * np.pi / 2
    around = np.exp(2j * np.pi * np.arange(4 * ROWS) / (4 * ROWS))
    haze = np.exp(-np.sin(elevation) / c.vary(0.9 if weather == "hazy" else 0.15, 0.4))
    blue = np.array([c.vary(0.21, 0.25), c.vary(0.47, 0.06), 1.1])
    sky = shade(mix(blue, np.array([1.4, 1.7, 2]), haze), 0.25 * (around * np.exp(7j * c.rng.random())).real * haze)
    if weather != "clear":
        # Clouds lie on a level sheet, so they crowd and flatten towards the horizon.
        plan = around * np.cos(elevation) / (np.sin(elevation) + 0.18) / 12
        field = c.noise(c.vary(14), 0.68)
        density, farther = (sample(field, spot.real, spot.imag) for spot in (plan, plan * 1.04))
        edge = -6 if weather == "overcast" else c.rng.uniform(0.4, 1.5)
        cover = step(edge, edge + c.vary(2.5 if weather == "hazy" else 0.7), density)
        sky = mix(sky, shade(np.array([2.6, 2.65, 2.8]), 0.18 * (farther - density) - 0.12 * density), cover)
    return np.concatenate([np.broadcast_to(sky[0], sky.shape), sky])
