"""Finding the plane that a photo shows, from its lines and repeats. Places are as in `vanishing`."""

from dataclasses import replace

import numpy as np

from ..imaging import resample
from ..imaging.colour import Planes
from ..imaging.encoding import Encoding, Pixels, colour_channels
from ..options import Corners
from . import framing, perspective, repeats, vanishing
from .perspective import Homography
from .vanishing import Edgelets, Family, Vector, unit

SIDE = 540  # of a square with as many pixels as the copy that is studied
LONGEST = 6  # times the shorter side; a thinner strip shows no plane
CANDIDATES = 3
LEAST_SECOND_SUPPORT, LEAST_FIRST_SUPPORT, CLEAR_SUPPORT, AMPLE_SUPPORT = 6, 8, 18, 45  # see Family.support
LEAST_EVIDENCE, CLUE = 22, 7
UNLIKELY, OUTLIER, LEVEL_BONUS = 14, 8, 5
LEAST_PEAK = 2.5  # edgelets that agree with a vanishing point, for each that would by chance
LEAST_REGULARITY = 0.15
MOST_SKEW = np.radians(4)  # of two families from a right angle; cropping a photo causes some
USUAL_TILT = np.radians(25)

CROWDINGS = np.linspace(-1.4, 1.4, 561)
FOCALS = perspective.FOCAL_LENGTHS / (perspective.FILM_DIAGONAL / 2)
DEBUG = {}


def find_corners(pixels: Pixels, encoding: Encoding, focal_length: float | None = None) -> Corners | None:
    """The largest useful rectangle on the plane, with its lines level; None if no plane shows clearly.

    For a photo that is frontal already, they are its own corners. `focal_length` is the 35 mm equivalent, if known.
    """
    shape = pixels.shape[:2]
    if min(shape) < max(4 * perspective.LEAST_SIDE, max(shape) / LONGEST):
        return None
    grey, hue = _reduced(pixels, encoding)
    views = [grey, resample.shrink(grey, 2, False), hue]
    edgelets = vanishing.edgelets_of(grey, hue)
    if (first := _clearest_family(views, edgelets)) is None:
        return None

    first = _snapped(first)
    cameras = _Cameras(first.point, focal_length)
    short, long = _square_families(views, edgelets[np.abs(edgelets.misses(first.point)) > 0.3], cameras)
    shares = repeats.regularity(grey, first.point, CROWDINGS[::2])
    is_regular = shares.max() > max(LEAST_REGULARITY, 2.5 * np.quantile(shares, 0.7))
    is_crisp = short is not None and min(edgelets.peak(first.point), edgelets.peak(short.point)) > 2 * LEAST_PEAK
    clues = sum([bool(short or long), is_regular, is_crisp])
    DEBUG.update(s1=first.support,s2=long.support if long else 0,pk=edgelets.peak(first.point),clues=clues,reg=shares.max())
    if first.support < LEAST_FIRST_SUPPORT or first.support + (long.support if long else 0) + CLUE * clues < LEAST_EVIDENCE:
        return None

    cost = cameras.prior.copy()
    for family in filter(None, (short, long)):
        cost += np.minimum(OUTLIER * np.log1p(cameras.misfit(family) / OUTLIER), UNLIKELY + 2 * family.support)
    if is_regular:
        cost += np.interp(CROWDINGS, CROWDINGS[::2], 120 * (shares.max() - shares))
    best = np.unravel_index(cost.argmin(), cost.shape)
    is_clear = long is not None and long.support >= CLEAR_SUPPORT
    points = [first.point, _snapped(long).point if is_clear else cameras.points[best]]
    places = np.concatenate([family.members.places for family in (first, long) if family])
    quad = framing.rectangle(_upright(*points), places, shape)
    return None if quad is None else tuple(quad.ravel().tolist())


def _reduced(pixels: Pixels, encoding: Encoding) -> tuple[Planes, Planes]:
    """The log of the brightness, in which a joint is as clear in a shadow as in the sun; and of red ÷ blue, halved."""
    factor = np.sqrt(pixels.shape[0] * pixels.shape[1]) / SIDE
    shape, last = resample.shrunk_shape(pixels.shape, factor), colour_channels(pixels) - 1

    def logarithm(channel: int, reduction: int) -> Planes:
        step = max(1, int(factor * reduction / 2))
        light = np.nan_to_num(encoding.decode(pixels[step // 2 :: step, step // 2 :: step, channel]), posinf=0)
        light = resample.resize(light.clip(0, 1e6), (shape[0] // reduction, shape[1] // reduction), False)
        return np.log(light + np.float32(0.02 * light.mean() + 1e-12))

    return logarithm(last // 2, 1), logarithm(0, 2) - logarithm(last, 2)


def _traced(views: list[Planes], point: Vector) -> Family | None:
    """The first view is the most exact. Rough lines show only in the second, and some only in the third's colour."""
    best = None
    for view in views:
        if (family := vanishing.traced(view, point)) and family.support > (1.2 * best.support if best else 0):
            best, point = family, family.point if family.support >= CLEAR_SUPPORT else point
            if family.support > AMPLE_SUPPORT:
                break
    return best


def _clearest_family(views: list[Planes], edgelets: Edgelets) -> Family | None:
    families = []
    for _ in range(CANDIDATES):
        point = vanishing.strongest_point(edgelets)
        if family := _traced(views, point):
            families.append(family)
            if family.support > AMPLE_SUPPORT:
                break
        edgelets = edgelets[np.abs(edgelets.misses(point)) > 2 * vanishing.TOLERANCE]
        if len(edgelets.weights) < 20:
            break
    return max(families, key=lambda family: family.support, default=None)


def _snapped(family: Family) -> Family:
    """Exactly level or upright, if the lines are too rough to tell otherwise."""
    axis = int(np.abs(family.point[:2]).argmax())
    return replace(family, point=np.eye(3)[axis]) if family.information[axis, axis] < 6 else family


class _Cameras:
    """Every camera that sees one family of lines at this vanishing point, by focal length and by crowding."""

    def __init__(self, point: Vector, focal_length: float | None) -> None:
        middle, square = vanishing.pencil(point)
        horizons = square + CROWDINGS[:, None] * middle
        self.point, self.likelihood = point, perspective.focal_prior(focal_length)[::4]
        self.focals = FOCALS[::4]
        stretch = np.column_stack([np.ones((len(self.focals), 2)), self.focals**2])
        self.points = unit(np.cross(horizons, (point * stretch)[:, None]))
        """Where each sees the lines that are square to the family, on the plane."""
        tilts = np.arctan(self.focals[:, None] * np.hypot(*horizons.T[:2]))
        self.prior = (tilts / USUAL_TILT) ** 2 - 2 * np.log(self.likelihood / self.likelihood.max())[:, None]
        """As a χ²."""
        self.prior[:, len(CROWDINGS) // 2] -= LEVEL_BONUS

    def misfit(self, family: Family) -> Vector:
        return ((self.points @ family.information) * self.points).sum(2)

    def skew(self, other: Vector) -> float:
        """How far from a right angle the family is to another, for the likely focal length that suits them best."""
        focals = self.focals[self.likelihood > 0.003 * self.likelihood.max()]
        first, second = (unit(point * np.column_stack([np.ones((len(focals), 2)), focals])) for point in (self.point, other))
        return float(np.abs((first * second).sum(1)).min())


def _square_families(views: list[Planes], edgelets: Edgelets, cameras: _Cameras) -> tuple[Family | None, Family | None]:
    """The short lines that are square to the first family, such as head joints, and the long ones."""
    some = np.s_[::4, ::8]
    is_likely = cameras.prior[some] < UNLIKELY
    if len(edgelets.weights) < 20 or not is_likely.any():
        return None, None
    points = cameras.points[some][is_likely]
    votes = edgelets.votes(points) * (1 - 0.02 * cameras.prior[some][is_likely])
    short = vanishing.fitted(edgelets, points[votes.argmax()], 2.5 * vanishing.TOLERANCE)
    long = _traced(views, short.point)
    DEBUG.update(peak=edgelets.peak(short.point),sup=short.support)
    is_short = edgelets.peak(short.point) > LEAST_PEAK and short.support > LEAST_EVIDENCE
    is_long = long and long.support >= LEAST_SECOND_SUPPORT and cameras.skew(long.point) < MOST_SKEW
    return short if is_short and cameras.skew(short.point) < MOST_SKEW else None, long if is_long else None


def _upright(*points: Vector) -> Homography:
    """From the plane to the picture, with the family that is nearer to level as its x, and neither axis reversed."""
    across, down = sorted(points, key=lambda point: -abs(unit(point[:2])[0]))
    return np.column_stack([across / np.hypot(*across[:2]) * np.sign(across[0]), down / np.hypot(*down[:2]) * np.sign(down[1]), [0, 0, 1]])
