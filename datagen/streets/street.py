"""One street under construction: its plan, and where the camera stands in it.

Places are x + iy in metres: x from the centre line, y along the road, however it bends. The camera is at y = 0.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np

from ..materials.fields import Canvas
from ..mesh import Array
from ..shot import Camera
from .city import City
from .districts import District
from .model import Finish, Model

BEHIND = -35  # things this far back can still throw a shadow into view
PARKING = 2.1


class Street:
    def __init__(self, c: Canvas, city: City, district: District) -> None:
        self.c, self.rng, self.city, self.district, self.model = c, c.rng, city, district, Model()
        self.lanes = int(c.rng.integers(*district.lanes, endpoint=True))
        self.lane = c.rng.uniform(3.1, 3.8)
        self.has_parking = c.chance(district.parking)
        self.edge = self.lanes * self.lane / 2
        self.pavement = c.rng.uniform(*district.pavement)
        self.kerb = self.edge + (PARKING if self.has_parking else c.rng.uniform(0.2, 0.5 if self.pavement else 2))
        self.step = c.rng.uniform(0.07, 0.15) if self.pavement else 0.01
        self.end = district.length * c.rng.uniform(0.6, 1.1)
        self.bend = c.rng.normal(0, 0.45 if c.chance(0.5) else 0.02) / self.end  # radians in a metre
        crossing = c.rng.uniform(8, 50)
        has_crossing = bool(self.pavement) and district.traffic > 0 and c.chance(0.45)
        self.crossing = (crossing, crossing + c.rng.uniform(6, 11)) if has_crossing else None
        self.is_driving = c.chance(district.driving)
        self.eye = self.lane_centres()[c.rng.integers(self.lanes)] + c.rng.normal(0, 0.3)
        if not self.is_driving:
            self.eye = c.rng.uniform(-1, 1) * (self.kerb + max(0, self.pavement - 1.5))
        self._sign = 1
        self._taken = [(complex(self.eye, 0), 1.5), (complex(self.eye, 2.5), 1.2)]

    def lane_centres(self) -> Array:
        return (np.arange(self.lanes) + 0.5) * self.lane - self.edge

    @property
    def blocks(self) -> list[tuple[float, float]]:
        """The stretches between side streets."""
        return [(BEHIND, self.crossing[0]), (self.crossing[1], self.end)] if self.crossing else [(BEHIND, self.end)]

    def camera(self) -> Camera:
        rng = self.rng
        if self.is_driving:
            height, yaw, pitch = rng.uniform(1.15, 1.9), rng.normal(0, 7), rng.normal(-1, 3)
        else:  # towards the wider view, rather than into the nearest wall
            turn = rng.uniform(10, 95) if self.district.name == "square" else abs(rng.normal(0, 25))
            height, yaw, pitch = rng.uniform(1.4, 1.85), np.copysign(turn, self.eye), rng.triangular(-12, 0, 16)
        heading, position = 1j * np.exp(1j * np.radians(yaw)), np.array([self.eye, 0, height])
        target = position + np.array([heading.real, heading.imag, np.tan(np.radians(pitch))])
        return Camera(position.tolist(), target.tolist(), rng.uniform(0.55, 1.05), rng.normal(0, 1))

    @contextmanager
    def side(self, sign: int) -> Iterator[None]:
        """Build one side as if it were the right: x grows away from the road."""
        self._sign = sign
        yield
        self._sign = 1

    def curved(self) -> AbstractContextManager[None]:
        """What is built within bends with the road."""
        return self.model.moved(lambda plan: self._to_world(plan, 0))

    def at(self, x: float, y: float, turn: float = 0) -> AbstractContextManager[None]:
        """What is built within stands whole at a place, turned by so many degrees."""
        return self.model.moved(lambda plan: self._to_world(complex(x, y), plan * np.exp(1j * np.radians(turn))))

    def _to_world(self, place: Array | complex, offset: Array | complex) -> Array:
        heading = np.exp(1j * self.bend * place.imag)
        return (heading - 1) / self.bend + heading * (self._sign * (place.real + offset.real) + 1j * offset.imag)

    def distance(self, x: float, y: float) -> float:
        """From the camera, which decides how much detail a thing needs. What is behind it needs little."""
        return abs(complex(self._sign * x - self.eye, y if y > -4 else 3 * y))

    def claim(self, x: float, y: float, radius: float) -> bool:
        """Take a spot, unless the camera or something else stands there."""
        place = complex(self._sign * x, y)
        if any(abs(place - other) < radius + reach for other, reach in self._taken):
            return False
        self._taken.append((place, radius))
        return True

    def spots(self, spacing: float, uneven: float = 0, end: float = np.inf) -> list[float]:
        """Places along the roadside, about `spacing` apart, clear of the side street."""
        spots = np.arange(BEHIND / 2 + self.rng.random() * spacing, min(end, self.end), spacing)
        spots += self.rng.uniform(-0.5, 0.5, len(spots)) * uneven * spacing
        return [y for y in spots.tolist() if any(start + 1 < y < stop - 1 for start, stop in self.blocks)]

    def strip(self, x: list[float], z: list[float] | float, span: tuple[float, float], finish: Finish) -> None:
        """Draw a cross-section along the road."""
        y = np.linspace(*span, int((span[1] - span[0]) / 3) + 2)[:, None]
        points = np.stack(np.broadcast_arrays(x, y, z), -1)
        with self.curved():
            self.model.add(np.stack([points[:, n : n + 2] for n in range(len(x) - 1)]), finish)

    def paint(self, *choices: str, roughness: float = 0.5) -> Finish:
        """One of some sRGB hex codes, or any colour at all."""
        return Finish(self.c.colour(*choices, spread=0.15) if choices else self.c.any_colour(), roughness)

    def concrete(self) -> Finish:
        return Finish(self.c.colour("a8a49c", "989898", "b8b0a0", spread=0.2), 0.85, self.city.plaster)

    def pick(self, finishes: list[Finish]) -> Finish:
        return finishes[self.rng.integers(len(finishes))]
