"""A small modelling kit: boxes, panels and rods, in metres, gathered into one mesh for each texture.

Coordinates broadcast, so one call makes a whole row of posts or grid of windows.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..mesh import Array, Mesh, joined, sheets

Span: TypeAlias = tuple[ArrayLike, ArrayLike]  # from, to

_CORNERS = np.mgrid[:2, :2, :2].transpose(1, 2, 3, 0)
BOX = np.array([_CORNERS.take(side, axis) for axis in range(3) for side in range(2)])  # 6 faces × 2 × 2 × 3


@dataclass(frozen=True, eq=False)
class Texture:
    pixels: Array  # n × n × 3, linear, repeating
    metres: float  # the width of one repeat


PLAIN = Texture(np.ones((1, 1, 3)), 1)


@dataclass(frozen=True)
class Finish:
    colour: Array  # RGB, which multiplies the texture; with more axes, one for each sheet or point
    roughness: float = 0.8
    texture: Texture = PLAIN

    def times(self, factor: ArrayLike) -> "Finish":
        return replace(self, colour=self.colour * np.asarray(factor))


def stacked(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Array:
    return np.stack(np.broadcast_arrays(x, y, z), -1).astype(float)


class Model:
    def __init__(self) -> None:
        self._parts: dict[Texture, list[Mesh]] = {}
        self._moves: list[Callable[[Array], Array]] = []

    @contextmanager
    def moved(self, move: Callable[[Array], Array]) -> Iterator[None]:
        """Apply `move` to the ground plan, as complex numbers, of all that is added within."""
        self._moves.append(move)
        yield
        self._moves.pop()

    def at(self, origin: complex, turn: float = 0) -> AbstractContextManager[None]:
        """Build about another origin, turned anticlockwise by so many degrees."""
        return self.moved(lambda plan: origin + plan * np.exp(1j * np.radians(turn)))

    def add(self, points: Array, finish: Finish) -> None:
        """Add smooth sheets, given as `… × rows × columns × 3`."""
        if not points.size:
            return
        tint = np.full((*points.shape[:-1], 4), finish.roughness, float)
        tint[..., :3] = finish.colour
        points = points.reshape(-1, *points.shape[-3:])
        uv = np.zeros(2) if finish.texture is PLAIN else _unfolded(points) / finish.texture.metres
        plan = points[..., 0] + 1j * points[..., 1]
        for move in reversed(self._moves):
            plan = move(plan)
        points = stacked(plan.real, plan.imag, points[..., 2])
        part = sheets(points, tint.reshape(*plan.shape, 4), uv, finish.texture.pixels)
        self._parts.setdefault(finish.texture, []).append(part)

    def box(self, x: Span, y: Span, z: Span, finish: Finish) -> None:
        low, high = np.broadcast_arrays(*(stacked(*ends)[..., None, None, :] for ends in zip(x, y, z, strict=True)))
        self.add(low + (high - low) * BOX.reshape(6, *[1] * (low.ndim - 3), 2, 2, 3), finish)

    def ruled(self, first: Span, second: Span, finish: Finish) -> None:
        """The quad between two edges, each a pair of points."""
        corners = np.stack(np.broadcast_arrays(*first, *second), -2).astype(float)
        self.add(corners.reshape(*corners.shape[:-2], 2, 2, 3), finish)

    def panel(self, x: Span, y: ArrayLike, z: Span, finish: Finish) -> None:
        """An upright rectangle that faces along y."""
        low, high = ((stacked(x[0], y, level), stacked(x[1], y, level)) for level in z)
        self.ruled(low, high, finish)

    def mat(self, x: Span, y: Span, z: ArrayLike, finish: Finish) -> None:
        """A level rectangle."""
        near, far = ((stacked(x[0], end, z), stacked(x[1], end, z)) for end in y)
        self.ruled(near, far, finish)

    def rod(self, path: ArrayLike, radius: ArrayLike, finish: Finish, sides: int = 6) -> None:
        """Tubes along paths, `… × points × 3`, with one radius or one for each point."""
        points = np.asarray(path, float)
        along = points[..., -1:, :] - points[..., :1, :]
        along /= np.linalg.norm(along, axis=-1, keepdims=True)
        across = np.cross(along, [0.8, 0.59, 0.11])
        across /= np.linalg.norm(across, axis=-1, keepdims=True)
        turn = np.exp(2j * np.pi * np.arange(sides + 1) / sides)[:, None]
        ring = ((across + 1j * np.cross(along, across))[..., None, :] * turn).real
        self.add(points[..., None, :] + ring * np.asarray(radius)[..., None, None], finish)

    def post(self, x: ArrayLike, y: ArrayLike, z: Span, radius: float, finish: Finish, sides: int = 6) -> None:
        """An upright rod with a closed top."""
        # The ring just below the top keeps the top's normals from bending those of the whole side.
        levels = np.stack(np.broadcast_arrays(z[0], np.subtract(z[1], 0.01), z[1], np.add(z[1], radius / 4)), -1)
        path = stacked(np.asarray(x)[..., None], np.asarray(y)[..., None], levels)
        self.rod(path, radius * np.array([1, 1, 1, 0]), finish, sides)

    def ball(self, centre: ArrayLike, radius: float, height: float, finish: Finish) -> None:
        """An upright ellipsoid, `height` from its centre to its top."""
        angle = np.linspace(0, np.pi, 6)
        self.rod(np.asarray(centre) + stacked(0, 0, -height * np.cos(angle)), radius * np.sin(angle), finish, 8)

    def meshes(self) -> list[Mesh]:
        return [
            joined(parts, np.dstack([texture.pixels, np.ones(texture.pixels.shape[:2])]))
            for texture, parts in self._parts.items()
        ]


def _unfolded(points: Array) -> Array:
    """Each sheet seen square on, so that courses run level and carry on from one piece of a wall to the next."""
    normal = np.cross(points[:, 0, 1] - points[:, 0, 0], points[:, 1, 0] - points[:, 0, 0])
    normal /= np.linalg.norm(normal, axis=1, keepdims=True) + 1e-12
    level = np.where(np.abs(normal[:, 2:]) > 0.999, [1, 0, 0], np.cross([0, 0, 1], normal))
    level /= np.linalg.norm(level, axis=1, keepdims=True) + 1e-12
    return points @ np.stack([level, np.cross(normal, level)], -1)[:, None]
