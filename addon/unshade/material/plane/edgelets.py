"""Short pieces of line in a picture, and how well they agree with a vanishing point.

Places are measured from the picture's middle, in half diagonals. A vanishing point is a unit vector (x, y, w).
"""

from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...imaging import filters
from ...imaging.colour import Planes
from ..perspective import Points

Vector: TypeAlias = NDArray[np.float64]

BLOCK = 4  # pixels that are pooled into one edgelet
MOST_EDGELETS = 3000
TOLERANCE = np.radians(3)  # of an edgelet's direction
STEP_SLOPE = 0.15  # in log light per block; a shadow's edge is steeper


@dataclass(frozen=True)
class Edgelets:
    """Short pieces of line."""

    places: Points
    directions: Points
    weights: Vector
    is_step: NDArray[np.bool_]
    """It parts light from dark, as a shadow's edge does and a joint does not."""

    def __getitem__(self, chosen: NDArray[np.bool_] | slice) -> "Edgelets":
        return Edgelets(self.places[chosen], self.directions[chosen], self.weights[chosen], self.is_step[chosen])

    @property
    def lines(self) -> Vector:
        (x, y), (across, down) = self.places.T, self.directions.T
        return np.column_stack([-down, across, x * down - y * across])

    def misses(self, points: Vector) -> NDArray[np.float32]:
        """For any shape × 3 vanishing points: the sine of the angle by which each edgelet misses each."""
        along = np.column_stack([self.directions, -(self.directions * self.places).sum(1)])
        off, on = (points.astype(np.float32) @ lines.T.astype(np.float32) for lines in (self.lines, along))
        return off * np.sign(on) / np.sqrt(off * off + on * on + 1e-12)

    def votes(self, points: Vector) -> NDArray[np.float32]:
        return biweight(self.misses(points), 2 * TOLERANCE) @ self.weights.astype(np.float32)

    def peak(self, point: Vector) -> float:
        """How many agree with the vanishing point, for each that misses it narrowly. Chance gives 1."""
        misses = np.abs(self.misses(point)) / TOLERANCE
        return float(self.weights[misses < 1].sum() / (self.weights[(misses > 2) & (misses < 6)].sum() / 4 + 1))


def edgelets_of(grey: Planes, hue: Planes, pooling: float) -> Edgelets:
    """From the structure tensor. An edge counts by how straight it is and not by its contrast, or shadows would win.

    `hue` has half the size. It shows mortar that is as bright as its bricks. `pooling` is a blur's width, in blocks.
    """
    shape = grey.shape[0] // BLOCK, grey.shape[1] // BLOCK
    tensor = _structure_tensor(grey, BLOCK, shape)
    coloured = _structure_tensor(hue, BLOCK // 2, shape)
    tensor += coloured * (0.5 * tensor[2].mean() / (coloured[2].mean() + 1e-3))
    cosine, sine, energy = filters.blur(tensor, pooling)
    coarse = filters.blur(_pooled(grey, BLOCK, shape) / BLOCK**2, 1)
    is_step = np.hypot(*np.gradient(coarse)).ravel() > STEP_SLOPE
    weights = (np.hypot(cosine, sine) / (energy + 0.3 * np.median(energy) + 1e-4)).ravel() ** 2 * (1 - 0.7 * is_step)
    # A chequerboard of the blocks is enough, since neighbours overlap.
    y, x = np.divmod(np.arange(weights.size), shape[1])
    chosen = np.argsort(-weights * ((x + y) % 2), kind="stable")[: min(MOST_EDGELETS, weights.size // 2)]
    angles = np.arctan2(sine.ravel()[chosen], cosine.ravel()[chosen]).astype(np.float64) / 2
    places = centred((np.column_stack([x, y])[chosen] + 0.5) * BLOCK, grey.shape)
    return Edgelets(places, np.column_stack([-np.sin(angles), np.cos(angles)]), weights[chosen], is_step[chosen])


def _structure_tensor(plane: Planes, block: int, shape: tuple[int, int]) -> Planes:
    """The cosine and the sine of twice the gradient's angle, times its energy, and the energy."""
    down, across = np.gradient(filters.blur(plane, 0.9))
    return _pooled(np.stack([across**2 - down**2, 2 * across * down, across**2 + down**2]), block, shape)


def _pooled(planes: Planes, block: int, shape: tuple[int, int]) -> Planes:
    rows = reduce(np.add, (planes[..., at : shape[0] * block : block, :] for at in range(block)))
    return reduce(np.add, (rows[..., at : shape[1] * block : block] for at in range(block)))


def half_diagonal(shape: tuple[int, ...]) -> float:
    return float(np.hypot(shape[0], shape[1])) / 2


def centred(pixels: Points, shape: tuple[int, ...]) -> Points:
    return (pixels - np.array(shape[::-1]) / 2) / half_diagonal(shape)


def biweight(errors: NDArray[np.float32], tolerance: float) -> NDArray[np.float32]:
    """Tukey's weights."""
    return np.square(np.maximum(1 - np.square(errors * np.float32(1 / tolerance)), 0))
