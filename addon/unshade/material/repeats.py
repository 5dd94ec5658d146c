"""The tilt that one family of lines does not show by itself, from how its courses crowd together with distance."""

import numpy as np

from ..imaging import filters
from ..imaging.colour import Planes
from . import vanishing
from .vanishing import Vector

BINS = 1024
LEAST_REPEATS, MOST_REPEATS = 5, 160  # across the picture


def regularity(grey: Planes, point: Vector, crowdings: Vector) -> Vector:
    """For each crowding c, the share of the lines' energy that is in one period, if line s truly lies at s ÷ (1 + cs).

    s is the pencil coordinate of the lines that run to the vanishing point.
    """
    radius = np.hypot(*grey.shape) / 2
    y, x = ((np.arange(side) + 0.5 - side / 2) / radius for side in grey.shape)
    is_level = abs(point[0]) > abs(point[1])
    part = np.s_[:, ::4] if is_level else np.s_[::4, :]
    places = np.stack(np.meshgrid(x[part[1]], y[part[0]]), -1).reshape(-1, 2)
    slopes = np.gradient(grey[part], axis=0 if is_level else 1).ravel()
    limit, lines = 2 * slopes.std(), vanishing.pencil_coordinate(point, places)
    ends = np.quantile(lines[::16], [0.03, 0.97])
    total, count = (
        np.histogram(lines, BINS // 2, tuple(ends), weights=w)[0] for w in (slopes.clip(-limit, limit), None)
    )
    profile = total / np.maximum(count, np.median(count) + 1e-9)
    strength = np.abs(profile)
    profiles = np.stack([profile - profile.mean(), strength - filters.blur(strength[None], 24)[0]])
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True) + 1e-12

    lines = np.linspace(*ends, BINS // 2)
    shares = np.zeros(len(crowdings))
    for index, crowding in enumerate(crowdings):
        if (depths := 1 + crowding * lines).min() > 0.2:
            true = lines / depths
            bins = ((true - true[0]) * ((BINS - 1) / (true[-1] - true[0]))).astype(np.intp)
            power = sum(np.abs(np.fft.rfft(np.bincount(bins, profile), 4 * BINS)) ** 2 for profile in profiles)
            periods = np.arange(4 * LEAST_REPEATS, 4 * MOST_REPEATS)
            shares[index] = sum(power[periods * k] for k in (1, 2, 3)).max()
    return shares / (BINS // 2)
