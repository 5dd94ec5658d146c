"""The cameras that see one family of lines at a given vanishing point, and how likely each is.

Two unknowns are left: the focal length, and the tilt about the lines, which makes them crowd together to one side.
"""

import numpy as np

from .. import perspective
from .edgelets import Edgelets, Vector
from .vanishing import Family, is_far, pencil, unit

CROWDINGS = np.linspace(-1.4, 1.4, 561)  # the tangent of the tilt ÷ the focal length
FOCAL_STEP = 4
FOCALS = perspective.FOCAL_LENGTHS[::FOCAL_STEP] / (perspective.FILM_DIAGONAL / 2)
USUAL_TILT = np.radians(25)
MOST_SKEW = np.radians(4)  # of two families from a right angle; cropping a photo causes some

# As χ²:
UNTILTED = 5  # in favour of no tilt at all, since many pictures are frontal already
UNLIKELY = 14
OUTLIER = 8  # past this, a family that disagrees counts for less and less


class Cameras:
    """Its arrays are focal length × crowding."""

    def __init__(self, point: Vector, focal_length: float | None) -> None:
        middle, square = pencil(point)
        horizons = square + CROWDINGS[:, None] * middle
        stretch = np.column_stack([np.ones((len(FOCALS), 2)), FOCALS])
        likelihood = perspective.focal_prior(focal_length)[::FOCAL_STEP]
        likelihood = likelihood / likelihood.max()
        self._point, self._likely_stretch = point, stretch[likelihood > 0.003]
        self._points = unit(np.cross(horizons, (point * stretch**2)[:, None]))  # of the lines square to the family
        tilts = np.arctan(FOCALS[:, None] * np.hypot(*horizons.T[:2]))
        self._prior = (tilts / USUAL_TILT) ** 2 - 2 * np.log(likelihood)[:, None]
        self._prior[:, len(CROWDINGS) // 2] -= UNTILTED

    def is_square(self, other: Vector) -> bool:
        """Whether a likely focal length puts the lines to another vanishing point at a right angle to the family."""
        cosines = (unit(self._point * self._likely_stretch) * unit(other * self._likely_stretch)).sum(1)
        return bool(np.abs(cosines).min() < MOST_SKEW and is_far(other))

    def most_voted(self, edgelets: Edgelets) -> Vector | None:
        """Roughly, the vanishing point square to the family that most of these edgelets run to."""
        points, prior = self._points[::4, ::8], self._prior[::4, ::8]
        points, prior = points[prior < UNLIKELY], prior[prior < UNLIKELY]
        return points[np.argmax(edgelets.votes(points) * (1 - 0.02 * prior))] if len(points) else None

    def likeliest(self, families: list[Family], crowding_misfit: Vector | None) -> Vector:
        """The vanishing point square to the family, given sightings of it and a χ² for each of `CROWDINGS`."""
        misfit = self._prior + (0 if crowding_misfit is None else crowding_misfit)
        for family in families:
            against = ((self._points @ family.information) * self._points).sum(2).clip(0)
            misfit += np.minimum(OUTLIER * np.log1p(against / OUTLIER), UNLIKELY + 2 * family.support)
        return self._points.reshape(-1, 3)[misfit.argmin()]
