"""Finding the plane that a photo shows, from its lines and repeats. Places are as in `vanishing`."""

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
LEAST_SUPPORT, LEAST_JOINT_SUPPORT, LEAST_SECOND_SUPPORT = 20, 16, 5  # see Family.support
LEAST_PEAK = 2.0  # edgelets that agree with a vanishing point, for each that would by chance
LEAST_REGULARITY = 0.15
MOST_SKEW = np.radians(4)  # of two families from a right angle; cropping a photo causes some
USUAL_TILT = np.radians(25)

CROWDINGS = np.linspace(-1.4, 1.4, 561)
FOCALS = perspective.FOCAL_LENGTHS / (perspective.FILM_DIAGONAL / 2)


def find_corners(pixels: Pixels, encoding: Encoding, focal_length: float | None = None) -> Corners | None:
    """The largest useful rectangle on the plane, with its lines level; None if no plane shows clearly.

    For a photo that is frontal already, they are its own corners. `focal_length` is the 35 mm equivalent, if known.
    """
    shape = pixels.shape[:2]
    if min(shape) < max(4 * perspective.LEAST_SIDE, max(shape) / LONGEST):
        return None
    grey = _reduced(pixels, encoding)
    scales = [grey, resample.shrink(grey, 2, False)]
    edgelets = vanishing.edgelets_of(grey)
    if (first := _clearest_family(scales, edgelets)) is None:
        return None

    cameras = _Cameras(first.point, focal_length)
    others = edgelets[np.abs(edgelets.misses(first.point)) > 0.3]
    second, is_traced = _second_family(scales, others, cameras)
    support = second.support() if second and is_traced else 0
    if first.support() < LEAST_SUPPORT and (not support or first.support() + support < LEAST_JOINT_SUPPORT):
        return None
    cost = cameras.prior + (cameras.misfit(second) if second else 0)
    if not is_traced:
        cost = cost + _repeat_cost(grey, first.point)
    best = np.unravel_index(cost.argmin(), cost.shape)
    points = [first.point, second.point if second and is_traced else cameras.points[best]]
    places = np.concatenate([first.members.places, *([second.members.places] if second and is_traced else [])])
    quad = framing.rectangle(_upright(*points), places, shape)
    return None if quad is None else tuple(quad.ravel().tolist())


def _reduced(pixels: Pixels, encoding: Encoding) -> Planes:
    """The logarithm of the brightness, in which a joint is as clear in a shadow as in the sun."""
    factor = np.sqrt(pixels.shape[0] * pixels.shape[1]) / SIDE
    step, colours = max(1, int(factor / 2)), colour_channels(pixels)
    part = pixels[step // 2 :: step, step // 2 :: step]
    light = np.nan_to_num(encoding.decode(part[..., colours // 2]), posinf=0).clip(0, 1e6)
    light = resample.resize(light, resample.shrunk_shape(pixels.shape, factor), False)
    return np.log(light + np.float32(0.02 * light.mean() + 1e-12))


def _traced(scales: list[Planes], point: Vector) -> Family | None:
    """Rough lines show only in the coarser copy, and the finer one is more exact."""
    fine = vanishing.traced(scales[0], point)
    if fine and fine.support() > 2 * LEAST_SUPPORT:
        return fine
    families = [family for family in (fine, vanishing.traced(scales[1], point)) if family]
    return max(families, key=Family.support, default=None)


def _clearest_family(scales: list[Planes], edgelets: Edgelets) -> Family | None:
    families = []
    for _ in range(CANDIDATES):
        point = vanishing.strongest_point(edgelets)
        if family := _traced(scales, point):
            families.append(family)
            if family.support() > 2 * LEAST_SUPPORT:
                break
        edgelets = edgelets[np.abs(edgelets.misses(point)) > 2 * vanishing.TOLERANCE]
        if len(edgelets.weights) < 20:
            break
    return max(families, key=Family.support, default=None)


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

    def misfit(self, family: Family) -> Vector:
        return ((self.points @ family.information) * self.points).sum(2)

    def skew(self, other: Vector) -> float:
        """How far from a right angle the family is to another, for the likely focal length that suits them best."""
        focals = self.focals[self.likelihood > 0.003 * self.likelihood.max()]
        first, second = (
            unit(point * np.column_stack([np.ones((len(focals), 2)), focals])) for point in (self.point, other)
        )
        return float(np.abs((first * second).sum(1)).min())


def _second_family(scales: list[Planes], edgelets: Edgelets, cameras: _Cameras) -> tuple[Family | None, bool]:
    """The lines square to the first family, and whether they are long. Short ones, like head joints, are less exact."""
    if len(edgelets.weights) < 20:
        return None, False
    some = np.s_[::4, ::8]
    points = cameras.points[some][cameras.prior[some] < 14]
    if not len(points):
        return None, False
    point = points[edgelets.votes(points).argmax()]
    short = vanishing.fitted(edgelets, point, 2.5 * vanishing.TOLERANCE)
    long = _traced(scales, short.point)
    misses = np.abs(edgelets.misses(short.point)) / vanishing.TOLERANCE
    peak = edgelets.weights[misses < 1].sum() / (edgelets.weights[(misses > 2) & (misses < 6)].sum() / 4 + 1)
    if long and long.support() >= LEAST_SECOND_SUPPORT and cameras.skew(long.point) < MOST_SKEW:
        return long, True
    return short if peak > LEAST_PEAK and short.support() > LEAST_SUPPORT and cameras.skew(
        short.point
    ) < MOST_SKEW else None, False


def _repeat_cost(grey: Planes, point: Vector) -> Vector:
    shares = repeats.regularity(grey, point, CROWDINGS[::2])
    if shares.max() < LEAST_REGULARITY:
        return np.zeros(len(CROWDINGS))
    return np.interp(CROWDINGS, CROWDINGS[::2], 100 * (1 - shares / shares.max()))


def _upright(*points: Vector) -> Homography:
    """From the plane to the picture, with the family that is nearer to level as its x, and neither axis reversed."""
    across, down = sorted(points, key=lambda point: -abs(unit(point[:2])[0]))
    return np.column_stack(
        [across / np.hypot(*across[:2]) * np.sign(across[0]), down / np.hypot(*down[:2]) * np.sign(down[1]), [0, 0, 1]]
    )
