"""What the rendering module is told of a street's shape: normals, which way is up, and how enclosed each point is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..imaging.resample import resize
from .depth import InverseDepth

FIELD_OF_VIEW = 65.0  # degrees across the longer side, as in a phone's main camera
FIELDS_OF_VIEW = (5, 150)
LOWEST_SUN = 10  # degrees; level ground keeps its brightness, so walls would burn out under a lower one
CHANNELS = 13
NEIGHBOURHOODS = (96, 24, 6)  # how many of each fit across the longer side


@dataclass(frozen=True)
class Shape:
    features: NDArray[np.float32]
    """CHANNELS × height × width: the normal (3), its local mean (3), the sky, how far the point stands out of each
    neighbourhood (3), the sky's share of the widest one and of the picture, and the height. None has a unit."""
    level: NDArray[np.float32]
    """`direction @ level` goes from the camera's axes to the features', in which y is straight up."""

    def levelled(self, light: NDArray[np.float32]) -> NDArray[np.float32]:
        """The lighting code in the features' axes, with the sun no lower than LOWEST_SUN."""
        x, y, z = _unit(light[:3] @ self.level)
        azimuth, elevation = np.arctan2(z, x), max(np.arctan2(y, np.hypot(x, z)), np.radians(LOWEST_SUN))
        sun = [np.cos(azimuth) * np.cos(elevation), np.sin(elevation), np.sin(azimuth) * np.cos(elevation)]
        return np.array([*sun, *light[3:]], np.float32)


def shape_of(inverse_depth: InverseDepth, field_of_view: float = FIELD_OF_VIEW) -> Shape:
    least, most = FIELDS_OF_VIEW
    if not least <= field_of_view <= most:
        raise ValueError(f"the field of view is {field_of_view}; choose from {least} to {most} degrees")
    height, width = inverse_depth.shape
    focal = max(height, width) / 2 / float(np.tan(np.radians(field_of_view) / 2))
    rows, columns = np.indices(inverse_depth.shape, np.float32)
    x, y = (columns + 0.5 - width / 2) / focal, (height / 2 - rows - 0.5) / focal

    # A plane n · p = d has the inverse depth n · (x, y, -1) ÷ d, so its slopes give n.
    across, upwards = _slope(inverse_depth) * focal, -_slope(inverse_depth.T).T * focal
    normal = _unit(np.dstack([-across, -upwards, inverse_depth - x * across - y * upwards]))
    is_sky = inverse_depth == 0
    normal[is_sky] = 0
    level = _level(normal)
    normal = normal @ level
    rise = (np.dstack([x, y, -np.ones_like(x)]) @ level)[..., 1]

    # Heights are in units of the camera's own, since the lowest things in view are the ground.
    above = rise / np.maximum(inverse_depth, 1e-3)
    above = above / max(-float(np.quantile(above[::4, ::4], 0.1)), 0.02) + 1
    means = [_blurred(np.dstack([inverse_depth, is_sky]), count) for count in NEIGHBOURHOODS]
    relief = [
        np.tanh(2 * count**0.5 * (inverse_depth - mean[..., 0]) / (inverse_depth + mean[..., 0] + 1e-6))
        for count, mean in zip(NEIGHBOURHOODS, means, strict=True)
    ]
    openness = [means[-1][..., 1], np.full(inverse_depth.shape, 3 * is_sky.mean())]
    features = np.dstack([normal, _blurred(normal, NEIGHBOURHOODS[0]), is_sky, *relief, *openness, np.tanh(above / 4)])
    return Shape(np.ascontiguousarray(features.transpose(2, 0, 1), np.float32), level)


def _slope(inverse_depth: InverseDepth) -> NDArray[np.float32]:
    """Along each row, from the side that bends less, so that no slope is taken across an edge."""
    steps = np.diff(inverse_depth, axis=1)
    bends = np.pad(np.diff(steps, axis=1) ** 2 + 1e-14, ((0, 0), (2, 2)), constant_values=1e14)
    steps = np.pad(steps, ((0, 0), (1, 1)), "edge")
    left = bends[:, 2:] / (bends[:, :-2] + bends[:, 2:])
    return steps[:, :-1] * left + steps[:, 1:] * (1 - left)


def _level(normal: NDArray[np.float32]) -> NDArray[np.float32]:
    """Right, up and backwards as columns. Up is along the ground's normals and square to the walls'."""
    normals, up = normal[::4, ::4].reshape(-1, 3), np.array([0, 1, 0], np.float32)
    for reach in (0.6, 0.4, 0.3, 0.2, 0.12, 0.08):
        cosine = normals @ up
        ground, wall = np.exp((cosine - 1) * 2 / reach**2), np.exp(-((cosine / reach) ** 2))
        moments = (normals.T * (ground - 0.3 * wall)) @ normals + 0.002 * len(normals) * np.outer(up, up)
        axis = np.linalg.eigh(moments)[1][:, -1]
        up = axis * np.sign(axis @ up)
    right = _unit(np.cross(up, [0, 0, 1]))
    return np.column_stack([right, up, np.cross(right, up)]).astype(np.float32)


def _blurred(layers: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    size = layers.shape[:2]
    return resize(resize(layers, [max(1, round(side * count / max(size))) for side in size], False), size, False)


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
