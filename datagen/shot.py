"""What one frame shows, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .lighting import Sun
from .mesh import Array, Mesh


def axes(backwards: Array, roll: float = 0) -> Array:
    """Right, up and backwards as columns. +z is up, or +y when looking steeply up or down."""
    backwards = backwards / np.linalg.norm(backwards)
    right = np.cross([0, 1, 0] if abs(backwards[2]) > 0.7 else [0, 0, 1], backwards)
    right /= np.linalg.norm(right)
    turned = (right + 1j * np.cross(backwards, right)) * np.exp(-1j * np.radians(roll))
    return np.column_stack([turned.real, turned.imag, backwards])


@dataclass
class Camera:
    position: Sequence[float]
    target: Sequence[float]
    focal: float  # in picture widths
    roll: float = 0  # degrees

    @property
    def rotation(self) -> Array:
        """From the camera's axes to the world's."""
        return axes(np.subtract(self.position, self.target), self.roll)

    def intrinsics(self, width: int, height: int) -> dict[str, float]:
        """In pixels, from the top left corner of the picture."""
        return {"fx": self.focal * width, "fy": self.focal * width, "cx": width / 2, "cy": height / 2}


@dataclass
class Shot:
    meshes: list[Mesh]
    camera: Camera
    sky: Array  # equirectangular, bottom row first
    suns: list[Sun]
    sun_share: float | Array  # `image` is sun0 × this + sky × the rest; one number, or RGB
    specular: float = 0.5
    occluders: dict[int, Mesh] = field(default_factory=dict)  # unseen things that shade one sun, by its number
    scene_labels: bool = False  # also write the sky mask, and each sun's shading and cast shadows
