"""Flat patterns, and photos of them through known cameras."""

from dataclasses import dataclass

import numpy as np
from unshade.imaging import filters
from unshade.material import perspective


def noise(shape, sigma, seed=0):
    """It tiles, and has a standard deviation of 1."""
    field = filters.blur(np.random.default_rng(seed).standard_normal(shape).astype(np.float32), sigma, periodic=True)
    return (field - field.mean()) / field.std()


def masonry(x, y, length=60, course=24, joint=4):
    """The linear colour of a running bond at these places. With a great length, it is planks."""
    row = np.floor(y / course)
    x = x + length / 2 * row
    tone = 1 + 0.12 * np.sin(12.9898 * row + 78.233 * np.floor(x / length))
    distance = np.minimum(*(period / 2 - np.abs(at % period - period / 2) for at, period in ((x, length), (y, course))))
    mortar = (joint / 2 + 0.5 - distance).clip(0, 1)[..., None]
    return (mortar * [0.45, 0.43, 0.4] + (1 - mortar) * tone[..., None] * [0.3, 0.14, 0.09]).astype(np.float32)


@dataclass
class View:
    """Of the plane's origin, from where one unit is one pixel. Angles are in degrees."""

    yaw: float = 0
    pitch: float = 0
    roll: float = 0
    focal_length: float = 28
    shape: tuple = (450, 600)

    @property
    def to_photo(self):
        rotation = np.eye(3)
        for angle, (i, j) in zip(np.radians([self.yaw, self.pitch, self.roll]), [(0, 2), (1, 2), (0, 1)], strict=True):
            turn = np.eye(3)
            turn[[i, i, j, j], [i, j, i, j]] = np.cos(angle), -np.sin(angle), np.sin(angle), np.cos(angle)
            rotation = turn @ rotation
        focal = self.focal_length * np.hypot(*self.shape) / np.hypot(36, 24)
        intrinsics = [[focal, 0, self.shape[1] / 2], [0, focal, self.shape[0] / 2], [0, 0, 1]]
        return intrinsics @ np.column_stack([rotation[:, :2], [0, 0, focal]])

    def corners(self, width, height):
        return perspective.project(self.to_photo, (perspective.UNIT_SQUARE - 0.5) * [width, height])

    def photo(self, pattern):
        y, x = np.indices(self.shape) + 0.5
        places = perspective.project(np.linalg.inv(self.to_photo), np.dstack([x, y]))
        return pattern(places[..., 0], places[..., 1]) * np.exp(0.06 * noise(self.shape, 0.7))[..., None]


def slant(to_photo, corners):
    """In degrees, how far the corners' most slanted side is from the axes of the plane that `to_photo` shows."""
    on_plane = perspective.project(np.linalg.inv(to_photo), np.reshape(corners, (4, 2)))
    across, down = (np.roll(on_plane, -1, 0) - on_plane).T
    return np.abs((np.degrees(np.arctan2(down, across)) - [0, 90, 180, 270] + 180) % 360 - 180).max()
