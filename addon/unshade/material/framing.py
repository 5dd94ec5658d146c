"""Choosing the rectangle to cut from a plane that has been found. Places are as in `vanishing`."""

import numpy as np

from . import perspective
from .perspective import UNIT_SQUARE, Homography, Points

FRONTAL = np.radians(0.5)  # lines that are this near level everywhere are left as they are
DIAGONAL = np.radians(2)  # and so is a pattern that is laid this near 45°
FARTHEST = 1.8  # times the usual distance of the lines that were seen; further off, little detail is left
STRAY = 0.12
MARGIN = 0.06  # around those lines, which still counts as their plane
LEAST_SHARE = 0.08  # of the photo
STEPS = 160


def rectangle(to_picture: Homography, seen: Points, shape: tuple[int, ...]) -> Points | None:
    """The rectangle along the plane's axes that covers most of the photo, as 4 × 2 pixels.

    It keeps to the part where the plane's lines were `seen`, so that it leaves out the ground before a wall.
    """
    size, radius = np.array(shape[::-1]), np.hypot(*shape) / 2
    frame = (UNIT_SQUARE - 0.5) * size / radius
    if _is_frontal(to_picture, frame):
        return UNIT_SQUARE * size
    to_plane = np.linalg.inv(to_picture)
    seen = seen[seen @ to_plane[2, :2] + to_plane[2, 2] > 0.05]
    if not len(seen):
        return None
    seen = perspective.project(to_plane, seen)
    depth = np.median(seen @ to_picture[2, :2] + 1)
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


def _extent(seen: Points, frame: Points, to_plane: Homography, depth: float) -> Points:
    """The least and the greatest x and y on the plane. A side is set only if much of the photo lies beyond it."""
    grid = np.stack(np.meshgrid(*np.linspace(frame[0], frame[2], 24).T), -1).reshape(-1, 2)
    grid = perspective.project(to_plane, grid[grid @ to_plane[2, :2] + to_plane[2, 2] > 1 / (FARTHEST * depth)])
    low, high = np.quantile(seen, [0.03, 0.97], axis=0) + np.array([[-MARGIN], [MARGIN]]) * depth
    far = 3 * depth
    if np.ptp(frame @ to_plane[2, :2]) < 0.5:
        return np.array([low - far, high + far])
    return np.array([low - far * ((grid < low).mean(0) < STRAY), high + far * ((grid > high).mean(0) < STRAY)])


def _chords(limits: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each level line enters and leaves the half-planes' intersection."""
    slopes = np.where(limits[:, :1] == 0, 1e-12, limits[:, :1])
    crossings = -(limits[:, 1:2] * levels + limits[:, 2:]) / slopes
    return np.where(slopes > 0, crossings, -np.inf).max(0), np.where(slopes < 0, crossings, np.inf).min(0)


def _is_frontal(to_picture: Homography, frame: Points) -> bool:
    directions = to_picture.T[:2, None, :2] - frame * to_picture.T[:2, None, 2:]  # axis, corner, xy
    slants = np.abs((np.arctan2(directions[..., 1], directions[..., 0]) + np.pi / 4) % (np.pi / 2) - np.pi / 4)
    return bool(slants.max() < FRONTAL or slants.min() > np.pi / 4 - DIAGONAL)
