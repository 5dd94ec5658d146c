"""The geometry of a rectangle seen through a camera. It needs only numpy, so Blender's own process can import it."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points: TypeAlias = NDArray[np.float64]
"""Any shape × 2: x to the right and y down. Pixel i spans from i to i + 1."""

Homography: TypeAlias = NDArray[np.float64]
"""3 × 3, acting on (x, y, 1)."""

UNIT_SQUARE = np.array([[0.0, 0.0], [1, 0], [1, 1], [0, 1]])
CORNER_NAMES = ("first", "second", "third", "fourth")
LEAST_SIDE = 16  # pixels
OVERHANG = 1  # pixels by which rounding may put a corner outside the photo
LEAST_TURN = np.sin(np.radians(3))  # at a corner

FILM_DIAGONAL = float(np.hypot(36, 24))  # millimetres
USUAL_FOCAL_LENGTH = 32.0  # between a phone's main camera and a standard lens
FOCAL_LENGTHS = np.geomspace(10, 400, 400)
CLICK_ERRORS = ((0.45, 0), (0.45, 0.0005), (0.07, 0.002), (0.03, 0.01))
"""How often a corner is off by what share of the photo's diagonal, beyond its rounding to a pixel."""


def project(homography: Homography, points: ArrayLike) -> Points:
    mapped = np.asarray(points, np.float64) @ homography[:, :2].T + homography[:, 2]
    return mapped[..., :2] / mapped[..., 2:]


def from_unit_square(quad: Points) -> Homography:
    """The homography that takes `UNIT_SQUARE` to these four points."""
    origin, right, far, down = np.column_stack([quad, np.ones(4)])
    weights = np.linalg.solve(np.column_stack([right, down, -origin]), far)
    first = weights[2] * origin
    return np.column_stack([weights[0] * right - first, weights[1] * down - first, first]) / weights[2]


def jacobian(homography: Homography, points: Points) -> NDArray[np.float64]:
    """Any shape × 2 × 2: how far the mapped x and y (rows) move for a step in x and in y (columns)."""
    depth = points @ homography[2, :2] + homography[2, 2]
    return (homography[:2, :2] - project(homography, points)[..., None] * homography[2, :2]) / depth[..., None, None]


def area(quad: Points) -> NDArray[np.float64]:
    """Of any shape × 4 × 2 corners; positive if they run clockwise."""
    return _cross(quad[..., 2, :] - quad[..., 0, :], quad[..., 3, :] - quad[..., 1, :]) / 2


def checked_corners(shape: Sequence[int], corners: ArrayLike) -> Points:
    """As 4 × 2. Raises a ValueError that names the cause if no rectangle in a photo of this shape looks like that."""
    try:
        quad = np.array(corners, np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"the corners are {corners!r}; give eight numbers, the x and y of four points") from None
    if quad.shape not in ((8,), (4, 2)):
        raise ValueError(f"the corners have {quad.size} numbers; give eight, the x and y of four points in turn")
    quad, size = quad.reshape(4, 2), np.array([shape[1], shape[0]])
    if not np.isfinite(quad).all():
        raise ValueError("a corner is not a finite number; give the x and y of four points, in pixels")
    for name, (x, y), distance in zip(CORNER_NAMES, quad, np.abs(quad - size / 2) - size / 2, strict=True):
        if distance.max() > OVERHANG:
            photo = f"the photo of {size[0]}×{size[1]} pixels"
            raise ValueError(f"the {name} corner ({x:g}, {y:g}) is outside {photo}; move it inside")

    sides = np.roll(quad, -1, 0) - quad
    lengths = np.hypot(*sides.T)
    too_small = f"the corners are too close together; mark at least {LEAST_SIDE}×{LEAST_SIDE} pixels"
    if lengths.max() < LEAST_SIDE:
        raise ValueError(too_small)
    if lengths.min() < 1:
        raise ValueError("two corners are the same point; put each on a corner of the rectangle")
    turns = _cross(np.roll(sides, 1, 0), sides) / (np.roll(lengths, 1) * lengths)
    order = "give them clockwise from the top left"
    if np.abs(turns).min() < LEAST_TURN:
        raise ValueError("three corners are collinear (on one line); put each on a corner of the rectangle")
    if (backwards := (turns < 0).sum()) == 2:
        raise ValueError(f"the corners are crossed; {order}")
    if backwards == 4:
        raise ValueError(f"the corners run counter-clockwise, which would mirror the picture; {order}")
    if backwards:
        name = CORNER_NAMES[np.argmin(turns if backwards == 1 else -turns)]
        raise ValueError(f"the corners are concave, as no rectangle looks; move the {name} one outwards")
    if area(quad) / (lengths[:2] + lengths[2:]).max() * 2 < LEAST_SIDE:
        raise ValueError(too_small)
    return quad


def focal_prior(focal_length: float | None) -> NDArray[np.float64]:
    """How likely each of `FOCAL_LENGTHS` is. A stated one is not certain: a crop keeps the camera's EXIF."""
    usual = _student(np.log(FOCAL_LENGTHS / USUAL_FOCAL_LENGTH), 0.35)
    if focal_length is None or not FOCAL_LENGTHS[0] <= focal_length <= FOCAL_LENGTHS[-1]:
        return usual
    return 0.97 * _student(np.log(FOCAL_LENGTHS / focal_length), 0.02) + 0.03 * usual


def true_aspect(shape: Sequence[int], quad: Points, focal_length: float | None = None) -> float:
    """Width ÷ height of the rectangle whose corners these are. `focal_length` is the 35 mm equivalent.

    Each focal length turns the two pairs of sides into two directions in space, and the right one makes them
    perpendicular (Zhang and He, "Whiteboard scanning and image enhancement"). Solving for it fails as one pair becomes
    parallel. So each is weighed by its prior and by how near a right angle it gives, for corners that are a little off.
    """
    diagonal = np.hypot(shape[0], shape[1])
    centred = (quad - [shape[1] / 2, shape[0] / 2]) * (FILM_DIAGONAL / diagonal)

    def cosine_and_aspect(points: Points) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        sides = np.repeat(from_unit_square(points)[None, :, :2], len(FOCAL_LENGTHS), 0)  # focal length, xyz, side
        sides[:, 2] *= FOCAL_LENGTHS[:, None]
        width, height = np.linalg.norm(sides, axis=1).T
        return sides.prod(2).sum(1) / (width * height), width / height

    cosine, aspect = cosine_and_aspect(centred)
    pixel = FILM_DIAGONAL / diagonal
    changes = [cosine_and_aspect(centred + nudge)[0] - cosine for nudge in np.eye(8).reshape(8, 4, 2) * pixel]
    per_pixel = np.linalg.norm(changes, axis=0)
    likelihood = sum(share * _student(cosine, per_pixel * (0.3 + error * diagonal)) for share, error in CLICK_ERRORS)
    weights = focal_prior(focal_length) * likelihood
    median = np.searchsorted(np.cumsum(weights), weights.sum() / 2)
    return float(aspect[median])


def _student(error: NDArray[np.float64], scale: float | NDArray[np.float64]) -> NDArray[np.float64]:
    """Student's density with four degrees of freedom, whose tails let strong evidence overrule it."""
    return (1 + (error / scale) ** 2 / 4) ** -2.5 / scale


def _cross(first: Points, second: Points) -> NDArray[np.float64]:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
