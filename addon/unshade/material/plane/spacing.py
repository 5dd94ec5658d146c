"""The tilt that one family of lines does not show by itself, from how its courses crowd together with distance."""

import numpy as np

from ...imaging import filters
from ...imaging.colour import Planes
from . import vanishing
from .edgelets import Vector, half_diagonal

BINS = 512
LEAST_REPEATS, MOST_REPEATS = 5, 160  # across the picture
PADDING = 4  # steps of the spectrum per repeat
LEAST_SHARE = 0.15  # of the lines' energy that is in one period and its overtones
MISFIT = 120  # the χ² for losing all of it


def misfit(grey: Planes, point: Vector, crowdings: Vector) -> Vector | None:
    """A χ² for each crowding c, which says that line s truly lies at s ÷ (1 + cs). None if no c spaces them evenly.

    s is the pencil coordinate of the lines that run to the vanishing point.
    """
    lines, profile = _profile(grey, point)
    # Between planks of different tones the slope has any sign, and only its strength repeats.
    strength = np.abs(profile)
    profiles = vanishing.unit(np.stack([profile - profile.mean(), strength - filters.blur(strength[None], 24)[0]]))
    shares = np.array([_periodic_share(lines, profiles, crowding) for crowding in crowdings[::2]])
    if shares.max() < max(LEAST_SHARE, 2.5 * np.quantile(shares, 0.7)):
        return None
    return np.interp(crowdings, crowdings[::2], MISFIT * (shares.max() - shares))


def _profile(grey: Planes, point: Vector) -> tuple[Vector, Planes]:
    """Evenly spaced pencil coordinates, and the mean slope across the line at each."""
    radius = half_diagonal(grey.shape)
    y, x = ((np.arange(side) + 0.5 - side / 2) / radius for side in grey.shape)
    is_level = abs(point[0]) > abs(point[1])
    part = np.s_[:, ::4] if is_level else np.s_[::4, :]
    lines = vanishing.pencil_coordinate(point, np.stack(np.meshgrid(x[part[1]], y[part[0]]), -1).reshape(-1, 2))
    slopes = np.gradient(grey[part], axis=0 if is_level else 1).ravel()
    slopes = slopes.clip(-2 * slopes.std(), 2 * slopes.std())
    low, high = np.quantile(lines[::16], [0.03, 0.97])
    total, count = (np.histogram(lines, BINS, (low, high), weights=weights)[0] for weights in (slopes, None))
    return np.linspace(low, high, BINS), total / np.maximum(count, np.median(count) + 1e-9)


def _periodic_share(lines: Vector, profiles: Vector, crowding: float) -> float:
    if (depths := 1 + crowding * lines).min() < 0.2:
        return 0
    true = lines / depths
    bins = ((true - true[0]) * ((2 * BINS - 1) / (true[-1] - true[0]))).astype(np.intp)
    power = np.square(np.abs(np.fft.rfft([np.bincount(bins, one) for one in profiles], 2 * BINS * PADDING))).sum(0)
    repeats = np.arange(PADDING * LEAST_REPEATS, PADDING * MOST_REPEATS)
    return (power[repeats] + power[2 * repeats] + power[3 * repeats]).max() / BINS
