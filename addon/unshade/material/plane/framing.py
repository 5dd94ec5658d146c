"""Choosing the rectangle to cut from a plane that has been found. Places are as in `edgelets`."""

import numpy as np

from .. import perspective
from ..perspective import UNIT_SQUARE, Homography, Points
from .edgelets import Vector, half_diagonal

FRONTAL = np.radians(0.5)  # lines that are this near level everywhere are left as they are
DIAGONAL = np.radians(2)  # and so is a pattern that is laid this near 45°
FARTHEST = 1.5  # times the usual distance of the lines that were seen; further off, little detail is left
STEEP = 0.5  # a photo whose inverse depth varies by less than this is taken to show one plane only
STRAY = 0.1  # of the photo: so much may lie beyond the lines, and still count as their plane
MARGIN = 0.05
LEAST_SHARE = 0.08  # of the photo
STEPS = 160


def rectangle(to_picture: Homography, seen: list[Points], shape: tuple[int, ...]) -> Points | None:
    """The rectangle along the plane's axes that covers most of the photo, as 4 × 2 pixels.

    It keeps to the part where each family of lines was `seen`, so that it leaves out the ground before a wall.
    """
    size, radius = np.array(shape[::-1]), half_diagonal(shape)
    frame = (UNIT_SQUARE - 0.5) * size / radius
    if _is_frontal(to_picture, frame):
        return UNIT_SQUARE * size
    to_plane = np.linalg.inv(to_picture)
    if not (seen := [places for places in (_on_plane(to_plane, places, 20) for places in seen) if len(places)]):
        return None
    depth = np.median(np.concatenate(seen) @ to_picture[2, :2] + 1)
    low, high = _extent(seen, frame, to_plane, depth)

    # Each row is a half-plane of the plane: row · (x, y, 1) ≥ 0.
    right, bottom = frame[2]
    sides = np.array([[1, 0, right], [-1, 0, right], [0, 1, bottom], [0, -1, bottom]]) @ to_picture
    limits = np.vstack([sides, [0, 0, FARTHEST * depth] - to_picture[2], [1, 0, -low[0]], [-1, 0, high[0]]])
    levels = np.linspace(low[1], high[1], STEPS)
    for _ in range(2):  # the second time, between the levels that are in the photo at all
        lefts, rights = _chords(limits, levels)
        if (rights > lefts).sum() < 2:
            return None
        used = np.flatnonzero(rights > lefts)
        levels = np.linspace(levels[max(used[0] - 1, 0)], levels[min(used[-1] + 1, STEPS - 1)], STEPS)
    lefts, rights = _chords(limits, levels)
    top, base = np.triu_indices(STEPS, 1)
    left, right = np.maximum(lefts[top], lefts[base]), np.minimum(rights[top], rights[base])
    boxes = np.stack([left, levels[top], right, levels[top], right, levels[base], left, levels[base]], 1)[right > left]
    quads = perspective.project(to_picture, boxes.reshape(-1, 4, 2))
    areas = perspective.area(quads)
    if areas.max(initial=0) < LEAST_SHARE * perspective.area(frame):
        return None
    quad = (quads[areas.argmax()] * radius + size / 2).clip(0, size)
    try:
        return perspective.checked_corners(shape, quad)
    except ValueError:
        return None


def _on_plane(to_plane: Homography, places: Points, farthest: float) -> Points:
    return perspective.project(to_plane, places[places @ to_plane[2, :2] + to_plane[2, 2] > 1 / farthest])


def _extent(seen: list[Points], frame: Points, to_plane: Homography, depth: float) -> tuple[Vector, Vector]:
    """The least and the greatest x and y on the plane, short of where a family of lines plainly ends."""
    low, high = np.median(seen[0], 0) + np.array([[-4], [4]]) * depth
    if np.ptp(frame @ to_plane[2, :2]) > STEEP:
        grid = np.stack(np.meshgrid(*np.linspace(frame[0], frame[2], 24).T), -1).reshape(-1, 2)
        grid = _on_plane(to_plane, grid, FARTHEST * depth)
        for places in seen:
            least, most = np.quantile(places, [0.02, 0.98], axis=0) + np.array([[-MARGIN], [MARGIN]]) * depth
            stray = (STRAY + 2 / len(places)) * len(grid)  # few sightings leave a wide rim by chance
            low = np.where((grid < least).sum(0) > stray, np.maximum(low, least), low)
            high = np.where((grid > most).sum(0) > stray, np.minimum(high, most), high)
    return low, high


def _chords(limits: Vector, levels: Vector) -> tuple[Vector, Vector]:
    """Where each level line enters and leaves the half-planes' intersection."""
    slopes = np.where(limits[:, :1] == 0, 1e-12, limits[:, :1])
    crossings = -(limits[:, 1:2] * levels + limits[:, 2:]) / slopes
    return np.where(slopes > 0, crossings, -np.inf).max(0), np.where(slopes < 0, crossings, np.inf).min(0)


def _is_frontal(to_picture: Homography, frame: Points) -> bool:
    directions = to_picture.T[:2, None, :2] - frame * to_picture.T[:2, None, 2:]  # axis, corner, xy
    slants = np.abs((np.arctan2(directions[..., 1], directions[..., 0]) + np.pi / 4) % (np.pi / 2) - np.pi / 4)
    return bool(slants.max() < FRONTAL or slants.min() > np.pi / 4 - DIAGONAL)
