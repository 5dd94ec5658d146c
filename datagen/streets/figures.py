"""People, standing or walking."""

import numpy as np
from numpy.typing import ArrayLike

from .model import Finish, stacked
from .street import Street


def crowd(s: Street) -> None:
    """One side's people: on the pavement, or anywhere in a street without traffic."""
    inner = s.kerb + 0.3 if s.district.traffic > 0.5 else 0
    for y in s.spots(100 / s.c.vary(s.district.people, 0.5), 1, end=70):
        x = s.rng.uniform(inner, max(inner, s.kerb + s.pavement - 0.4))
        if s.claim(x, y, 0.4):
            with s.at(x, y, s.rng.choice([0, 180]) + s.rng.normal(0, 30)):
                _person(s, s.step * (x > s.kerb))


def _person(s: Street, ground: float) -> None:
    m, scale, stride = s.model, s.c.vary(1, 0.06), s.rng.uniform(0, 0.33)
    skin, hair = s.paint("d8a888", "b88060", "785038"), s.paint("201814", "483020", "a08858", "a0a0a0")
    top = s.paint(*("202020", "e0e0e0", "303850") * s.c.chance(0.5), roughness=0.9)
    legs = s.paint("283048", "202020", "485870", "988868", roughness=0.9)
    side = np.array([[-1], [1]])

    def pair(x: ArrayLike, y: ArrayLike, z: ArrayLike, radii: list[float], finish: Finish) -> None:
        """A left and a right rod, one swung forwards and the other back."""
        m.rod(stacked(side * x, side * y, z) * scale + [0, 0, ground], np.array(radii) * scale, finish)

    pair(0.09, stride * np.array([0, 0.65, 1]), [0.95, 0.5, 0.06], [0.1, 0.07, 0.048], legs)
    pair(0.09, stride + np.array([-0.12, 0, 0.12]), 0.05, [0.03, 0.055, 0.03], hair)  # shoes
    pair(0.06, 0, [s.rng.uniform(0.65, 0.9), 1.1, 1.38, 1.48, 1.51], [0.135, 0.115, 0.13, 0.09, 0], top)  # body
    pair([0.16, 0.23, 0.24], -stride * np.array([0, 0.3, 0.6]), [1.45, 1.17, 0.92], [0.06, 0.05, 0.04], top)  # arms
    pair(0.24, -stride * np.array([0.6, 0.65, 0.7]), [0.92, 0.86, 0.78], [0.03, 0.04, 0.01], skin)  # hands
    m.ball((0, 0.015, ground + 1.62 * scale), 0.088, 0.125, skin)
    m.ball((0, -0.015, ground + 1.66 * scale), 0.098, 0.105, hair)
