"""What the streets of one city have in common: building materials, paints, signs, road lines and the season."""

import numpy as np

from ..materials import art
from ..materials.families import FAMILIES
from ..materials.fields import Canvas, blur, mix, shade, step
from ..materials.weathering import stains
from ..mesh import Array
from .model import Finish, Texture

WHITE = np.ones(3)
WALLS = {"brick": 1.4, "ashlar": 2.8, "concrete": 5, "planks": 2, "broken_plaster": 5, "dry_stone_wall": 2.5}
PAVINGS = {"pavers": 2, "setts": 1.6, "cobblestone": 1.5, "flagstones": 2.5, "ashlar": 3}  # metres in one repeat
PAINTS = ("e0dcd0", "d8d8d8", "d8c8a0", "d8b860", "c89880", "b0b0ac", "a0b0b8", "a86050", "b0b898", "787878")


class City:
    def __init__(self, c: Canvas) -> None:
        rng = c.rng
        self.walls = [Finish(WHITE, 0.85, _family(c, name, WALLS[name])) for name in _walls(c)]
        self.pavings = [Finish(WHITE, 0.8, _family(c, name, PAVINGS[name])) for name in rng.choice(list(PAVINGS), 2)]
        self.tiles = Finish(WHITE, 0.7, _family(c, "roof_tiles", 2.4))
        self.plaster = Texture(shade(c.mottled(WHITE, 0.06, 0.03), -c.vary(0.14, 0.6) * _streaks(c)), 8)
        self.grit = Texture(c.mottled(WHITE, 0.04, 0.1), 3)
        self.rough = Texture(c.mottled(WHITE, 0.25, 0.3), 4)
        slats = np.sin(np.pi * 16 * c.x) ** 20
        self.boards = Texture(shade(WHITE, c.noise(40, 0.7, 12) * 0.2 - c.vary(0.9) * slats), 2)
        self.signs = [Finish(WHITE, 0.5, _sign(c)) for _ in range(3)]
        self.mural = Finish(WHITE, 0.7, Texture(art.picture(c), c.vary(7, 0.5)))
        self.paints = rng.choice(PAINTS, 8).tolist()
        self.centre_line = c.colour("e0e0d8", "e0e0d8", "e0b030", spread=0.08)
        self.drives_on = 1 if c.chance(0.75) else -1
        self.season = str(rng.choice(["summer", "dry", "autumn", "winter"], p=[0.6, 0.2, 0.12, 0.08]))


def _walls(c: Canvas) -> list[str]:
    return ["brick", "ashlar", *c.rng.choice(list(WALLS), 2).tolist()]


def _family(c: Canvas, name: str, metres: float) -> Texture:
    """A family laid flat, with dirt in its joints."""
    material = FAMILIES[name](c)
    material = stains(c, material) if c.chance(0.3) else material
    hollow = np.maximum(blur(material.height, 0.02) - material.height, 0)
    dirt = np.minimum(hollow / (hollow.std() + 1e-4), 3) * c.vary(0.17, 0.5)
    return Texture(shade(material.albedo, -dirt).clip(0.004, 0.9), metres * c.vary(1, 0.15))


def _streaks(c: Canvas) -> Array:
    return step(0, 2.5, c.noise(14, 0.9, 6))


def _sign(c: Canvas) -> Texture:
    light, dark = c.colour("e8e8e0", "e8d060", spread=0.08), c.colour("202020", "a02820", "184888", "186038")
    paper, ink = (light, dark) if c.chance(0.4) else (dark, light)
    return Texture(mix(paper, ink, art.lettering(c)), c.vary(6.5))
