"""Finding the plane that a photo shows, from its lines and repeats.

Edgelets propose a vanishing point, and tracing confirms it. The lines square to those, or else their spacing, give
the rest of the plane. Each is a vanishing point, so together they are the homography.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...imaging import filters, resample
from ...imaging.colour import Planes
from ...imaging.encoding import Encoding, Pixels, colour_channels
from ...options import Corners
from ..perspective import Homography
from ..resizing import decode_finite
from . import framing, spacing, tracing, vanishing
from .cameras import CROWDINGS, Cameras
from .edgelets import TOLERANCE, Edgelets, Vector, edgelets_of
from .vanishing import Family, unit

SIDE = 540  # of a square with as many pixels as the copy that is studied
LEAST_SIDE, MOST_ELONGATION = 64, 6  # a smaller or thinner photo shows no plane
CANDIDATES = 2
LEAST_EDGELETS = 20
LEAST_PEAK = 2.5  # see Edgelets.peak

# In places where lines were seen; see Family.support.
FAINT, LEAST, CLEAR, AMPLE = 6, 8, 18, 45
CLEARER = 1.2  # times the support, for a coarser copy or a later candidate to win
SURE, CLUE = 22, 7  # what is needed in all, and what each other sign of a plane is worth


def find_corners(pixels: Pixels, encoding: Encoding, focal_length: float | None = None) -> Corners | None:
    """The largest useful rectangle on the plane, with its lines level; None if no plane shows clearly.

    For a photo that is frontal already, they are its own corners. `focal_length` is the 35 mm equivalent, if known.
    """
    shape = pixels.shape[:2]
    if min(shape) < max(LEAST_SIDE, max(shape) / MOST_ELONGATION):
        return None
    grey, hue = _reduced(pixels, encoding)
    # Rough joints are lines only in a coarser copy.
    coarse = filters.blur(grey, 2)
    views = [grey, resample.shrink(coarse, 2, False), hue]
    attempts = (edgelets_of(copy, hue, pooling) for copy, pooling in ((grey, 0.8), (coarse, 1.6)))
    if (clearest := _clearest_family(views, attempts)) is None:
        return None
    first, edgelets = _snapped(clearest[0]), clearest[1]
    cameras = Cameras(first.point, focal_length)
    short, long = _square_families(views, edgelets[np.abs(edgelets.misses(first.point)) > 0.3], cameras)
    crowding_misfit = spacing.misfit(grey, first.point, CROWDINGS)

    is_crisp = short is not None and min(edgelets.peak(first.point), edgelets.peak(short.point)) > 2 * LEAST_PEAK
    clues = bool(short or long) + is_crisp + (crowding_misfit is not None)
    if first.support + (long.support if long else 0) + CLUE * clues < SURE:
        return None
    if long and long.support >= CLEAR:
        second = _snapped(long).point
    else:
        second = cameras.likeliest([family for family in (short, long) if family], crowding_misfit)
    seen = [family.members.places for family in (first, long) if family]
    quad = framing.rectangle(_upright(first.point, second), seen, shape)
    return None if quad is None else tuple(quad.ravel().tolist())


def _reduced(pixels: Pixels, encoding: Encoding) -> tuple[Planes, Planes]:
    """The log of the brightness, in which a joint is as clear in a shadow as in the sun; and of red ÷ blue, halved."""
    factor = np.sqrt(pixels.shape[0] * pixels.shape[1]) / SIDE
    shape, last = resample.shrunk_shape(pixels.shape, factor), colour_channels(pixels) - 1

    def logarithm(channel: int, reduction: int) -> Planes:
        step = max(1, int(factor * reduction / 2))
        light = decode_finite(pixels[step // 2 :: step, step // 2 :: step, channel], encoding)
        light = resample.resize(light.clip(0, 1e6), (shape[0] // reduction, shape[1] // reduction), False)
        return np.log(light + np.float32(0.02 * light.mean() + 1e-12))

    return logarithm(last // 2, 1), logarithm(0, 2) - logarithm(last, 2)


def _traced(views: list[Planes], point: Vector) -> Family | None:
    """The first view is the most exact. Rough lines show only in the second, and some only in the third's colour."""
    best = None
    for view in views:
        if (family := tracing.traced(view, point)) and family.support > (CLEARER * best.support if best else 0):
            best, point = family, family.point if family.support >= CLEAR else point
            if family.support > AMPLE:
                break
    return best


def _clearest_family(views: list[Planes], attempts: Iterable[Edgelets]) -> tuple[Family, Edgelets] | None:
    """With the edgelets that proposed it."""
    best: tuple[Family, Edgelets] | None = None
    for edgelets in attempts:
        left = edgelets
        for _ in range(CANDIDATES):
            point = vanishing.strongest_point(left)
            if (family := _traced(views, point)) and family.support >= (CLEARER * best[0].support if best else LEAST):
                best = family, edgelets
            left = left[np.abs(left.misses(point)) > 2 * TOLERANCE]
            if len(left.weights) < LEAST_EDGELETS or (best and best[0].support > AMPLE):
                break
        if best and best[0].support >= SURE:
            break
    return best


def _snapped(family: Family) -> Family:
    """Exactly level or upright, if the lines are too rough to tell otherwise."""
    axis = int(np.abs(family.point[:2]).argmax())
    return replace(family, point=np.eye(3)[axis]) if family.information[axis, axis] < 6 else family


def _square_families(views: list[Planes], edgelets: Edgelets, cameras: Cameras) -> tuple[Family | None, Family | None]:
    """The short lines that are square to the first family, such as head joints, and the long ones."""
    if (point := cameras.most_voted(edgelets)) is not None:
        edgelets = vanishing.without_shadows(edgelets, vanishing.fitted(edgelets, point, 2.5 * TOLERANCE).point)
    if len(edgelets.weights) < LEAST_EDGELETS or (point := cameras.most_voted(edgelets)) is None:
        return None, None
    short = vanishing.fitted(edgelets, point, 2.5 * TOLERANCE)
    long = _traced(views, short.point)
    is_short = edgelets.peak(short.point) > LEAST_PEAK and short.support > SURE and cameras.is_square(short.point)
    is_long = long and long.support >= FAINT and cameras.is_square(long.point)
    return short if is_short else None, long if is_long else None


def _upright(*points: Vector) -> Homography:
    """From the plane to the picture, with the family that is nearer to level as its x, and neither axis reversed."""
    axes = sorted(points, key=lambda point: -abs(unit(point[:2])[0]))
    return np.column_stack([*(p / np.copysign(np.hypot(*p[:2]), p[at]) for at, p in enumerate(axes)), [0, 0, 1]])
